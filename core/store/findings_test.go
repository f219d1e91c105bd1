package store

import (
	"strconv"
	"testing"
	"time"

	"github.com/beamguard/beam/core/finding"
	"github.com/beamguard/beam/platform/must"
)

func TestFindingsFoldAndKeepTheirReview(t *testing.T) {
	s, now := open(t, t.TempDir()), time.Now()
	a := finding.Finding{ID: "a", Rule: "sql", Severity: finding.High, Sender: "203.0.113.9", Excerpt: "\xff'", Count: 1, Last: now}
	must.Succeed(t, s.SaveFindings(t.Context(), []finding.Finding{a,
		{ID: "b", Rule: "xss", Severity: finding.Medium, Last: now.Add(-time.Hour)},
		{ID: "c", Rule: "sql", Severity: finding.Low, RollUp: true, Last: now.Add(-time.Minute)}}))
	must.Succeed(t, s.SaveReview(t.Context(), "a", finding.Review{Verdict: "benign"}))
	a.Count = 7
	must.Succeed(t, s.SaveFindings(t.Context(), []finding.Finding{a}))
	for filter, want := range map[FindingFilter]string{
		{}: "ba", {RollUps: true}: "bca", {RollUps: true, Last: 2}: "ca", {MinSeverity: finding.High}: "a",
		{Rule: "xss"}: "b", {Sender: a.Sender}: "a", {Since: now.Add(-time.Second)}: "a",
	} {
		found, err := s.Findings(t.Context(), filter)
		must.Succeed(t, err)
		got := ""
		for _, f := range found {
			if got += f.ID; f.ID == "a" && (f.Count != 7 || f.Review.Verdict != "benign") {
				t.Errorf("got %+v", f)
			}
		}
		if got != want {
			t.Errorf("%+v gave %s, want %s", filter, got, want)
		}
	}
}

func TestRollUpsPushOutNoFinding(t *testing.T) {
	s, now := open(t, t.TempDir()), time.Now()
	all := []finding.Finding{{ID: "expired", Last: now.AddDate(0, 0, -91)}, {ID: "kept", Last: now.AddDate(0, 0, -89)}}
	for i := range MaxFindings + 5 {
		all = append(all, finding.Finding{ID: strconv.Itoa(i), RollUp: true, Last: now.Add(time.Duration(i) * time.Millisecond)})
	}
	must.Succeed(t, s.SaveFindings(t.Context(), all))
	must.Succeed(t, s.PruneFindings(t.Context(), now))
	found, err := s.Findings(t.Context(), FindingFilter{RollUps: true})
	must.Succeed(t, err)
	if len(found) != MaxFindings+1 || found[0].ID != "kept" || found[1].ID != "5" {
		t.Errorf("kept %d, starting with %+v", len(found), found[:2])
	}
}
