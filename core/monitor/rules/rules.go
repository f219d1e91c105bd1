// Package rules finds attacks and events in one log line. The rules are data in resources/monitor.
//
// A line is untrusted and may be any bytes. The work on it is bounded by a count, and a line that uses the count up
// is itself a hit. An ordinary line meets no regular expression and allocates nothing.
package rules

import (
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/beamguard/beam/core/injection"
	"github.com/beamguard/beam/core/pattern"
	"github.com/beamguard/beam/resources/monitor"
)

// Rule is an attack or an event.
type Rule struct {
	// Rule has the ID, Title and Severity.
	pattern.Rule `json:",inline"`
	// Family is injection, compromise, llm, keys, credentials, recon, framework, evasion or event.
	Family string `json:"family"`
	// Event is empty for an attack; else login.failed, login.succeeded, admin.granted or apikey.created.
	Event string `json:"event"`
	// Done is true if the harm is done by the time the line is written, whatever its status says.
	Done bool `json:"done"`
	// In lists what the signs read: path, query, agent, referer or log.
	In []string `json:"in"`
	// Stacks lists the stacks that the attack can work on. None means all.
	Stacks []string `json:"stacks"`
	// Ordinary is true for paths that those stacks' own visitors ask for.
	Ordinary bool `json:"ordinary"`
	// Served is the id of the rule to report instead when the request was answered with content.
	Served string `json:"served"`

	fit fit
}

// Hit is a rule that a line matched.
type Hit struct {
	Rule *Rule
	// Foreign is true for an attack on a stack that the app does not run, or on a page of one that it does not have.
	Foreign bool
	// Excerpt is a copy of the text around the match, without the secrets that core/secrets knows.
	Excerpt []byte
}

// Set is the rules, ready to match the lines of one app. It is not safe for concurrent use.
type Set struct {
	rules     []*Rule
	byID      map[string]*Rule
	byPattern map[*pattern.Rule]*Rule

	path, agent, referer *pattern.Matcher
	query, log           *injection.Scanner
	// Few user agents and referrers make up most traffic, so those found harmless are remembered by their hash.
	seed                       maphash.Seed
	quietAgents, quietReferers [2048]uint64
	homePage                   recentSizes
	onNode                     bool

	// What follows is for one line.
	hits    []Hit
	first   int
	budget  pattern.Budget
	source  source
	found   []pattern.Hit
	folder  pattern.Folder
	decoded []byte
}

// Load returns the rules for an app that runs on stack, which is empty if that is not known.
func Load(stack string) (*Set, error) {
	stack = strings.ToLower(strings.TrimSpace(stack))
	if stack != "" && !slices.Contains(Stacks(), stack) {
		return nil, fmt.Errorf("unknown stack %q: choose one of %s", stack, strings.Join(Stacks(), ", "))
	}
	s := &Set{byID: map[string]*Rule{}, byPattern: map[*pattern.Rule]*Rule{}, seed: maphash.MakeSeed()}
	s.onNode = fitOf(stack, []string{"node"}) == runs
	for _, data := range [][]byte{monitor.Requests, monitor.Frameworks, monitor.Logs} {
		rules, err := pattern.Parse[Rule](data)
		if err != nil {
			return nil, err
		}
		for _, rule := range rules {
			rule.fit = fitOf(stack, rule.Stacks)
			s.register(rule, &rule.Rule)
		}
	}
	for _, rule := range injection.Rules() {
		s.register(&Rule{Rule: *rule, Family: "llm"}, rule)
	}
	s.path = pattern.NewMatcher(s.reading("path"))
	s.agent = pattern.NewMatcher(s.reading("agent"))
	s.referer = pattern.NewMatcher(s.reading("referer"))
	s.query = injection.NewScanner(s.reading("query"))
	s.log = injection.NewScanner(s.reading("log"))
	return s, nil
}

func (s *Set) register(rule *Rule, source *pattern.Rule) {
	s.rules = append(s.rules, rule)
	s.byID[rule.ID], s.byPattern[source] = rule, rule
}

func (s *Set) reading(field string) []*pattern.Rule {
	var rules []*pattern.Rule
	for _, rule := range s.rules {
		if slices.Contains(rule.In, field) {
			rules = append(rules, &rule.Rule)
		}
	}
	return rules
}
