// Package typo finds the word that a person probably meant. It is here, below core and mdm, since both need it.
package typo

import "strings"

// Nearest returns the choice that is a few slips away from word, in any letter case, or "" if there is none.
func Nearest(word string, choices []string) string {
	word = strings.ToLower(word)
	nearest, least := "", min((len(word)+3)/4, 3)+1
	for _, choice := range choices {
		if max(len(word)-len(choice), len(choice)-len(word)) >= least {
			continue
		}
		if slips := distance(word, strings.ToLower(choice)); slips < least {
			nearest, least = choice, slips
		}
	}
	return nearest
}

// distance counts the letters to add, drop, change or swap with a neighbour to turn a into b.
func distance(a, b string) int {
	older, above, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, above, row = above, row, older
		row[0] = i + 1
		for j := range len(b) {
			change := above[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, row[j]+1, above[j+1]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
