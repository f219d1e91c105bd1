// Package typo finds the word that a person probably meant. It is here, below core and mdm, since both need it.
package typo

import "strings"

// Nearest returns the choice that is a few slips away from word, in any letter case, or "" if there is none.
func Nearest(word string, choices []string) string {
	word = strings.ToLower(word)
	nearest, least := "", min(1+len(word)/4, 3)+1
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

// distance counts the letters to add, drop or change to turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
