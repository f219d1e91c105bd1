package typo

import "testing"

func TestNearest(t *testing.T) {
	choices := []string{"relaxed", "balanced", "strict", "maskOutput", "ask"}
	for word, want := range map[string]string{
		"strcit": "strict", "ballanced": "balanced", "RELAX": "relaxed", "mask_outputs": "maskOutput", "asc": "ask",
		"": "", "aks": "ask", "mash": "", "off": "", "lenient": "",
	} {
		if got := Nearest(word, choices); got != want {
			t.Errorf("%q is taken for %q, want %q", word, got, want)
		}
	}
}
