package policies

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/beamguard/beam/core/store"
)

// BlockRule is the id of the rule that denies calls to blocked MCP servers.
const BlockRule = "blocked-mcp-server"

// With these and MaxDocument, a device's policy stays within policy.MaxSize.
const (
	maxBlocks     = 200
	maxServerName = 100
)

// Block stops one scope's agents from calling the MCP servers of one name.
type Block struct {
	Name, Scope string
	// Email is that of the user who is the scope.
	Email, Author string
	Time          time.Time
}

// ServerName returns the spelling by which servers are listed and blocked.
func ServerName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// Blocks lists the blocks that hold for a user, or with "" all, by name, from the one past after.
func Blocks(ctx context.Context, from store.Reader, user string, after Block, limit int) ([]Block, error) {
	return store.All(ctx, from, func(b *Block) []any { return []any{&b.Name, &b.Scope, &b.Email, &b.Author, store.Time(&b.Time)} }, `
		SELECT b.name, scope, coalesce(u.email, ''), author, time_us FROM mcp_blocks b LEFT JOIN users u ON u.id = scope
		WHERE ($1 = '' OR scope IN ('', $1)) AND (b.name, scope) > ($2, $3) ORDER BY b.name, scope LIMIT $4`, user, after.Name, after.Scope, limit)
}

func checkName(name string) error {
	switch {
	case name == "" || len(name) > maxServerName || strings.ContainsFunc(name, unicode.IsControl):
		return Mistakes{fmt.Sprintf("Give the server's name as an agent's settings have it, in at most %d bytes.", maxServerName)}
	case strings.Contains(name, "*"):
		return Mistakes{`A block is of one name. For a pattern, write a rule with "server" in the policy.`}
	}
	return nil
}

// AddBlock blocks b.Name for b.Scope, if it is not already.
func AddBlock(ctx context.Context, tx *sql.Tx, b Block) error {
	b.Name = ServerName(b.Name)
	if err := checkName(b.Name); err != nil {
		return err
	}
	if err := Touch(ctx, tx, b.Scope); err != nil {
		return err
	}
	if _, err := tx.ExecContext(ctx, `INSERT INTO mcp_blocks (name, scope, author, time_us) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`,
		b.Name, b.Scope, b.Author, time.Now().UnixMicro()); err != nil {
		return err
	}
	var count int
	if err := tx.QueryRowContext(ctx, `SELECT count(*) FROM mcp_blocks WHERE scope = $1`, b.Scope).Scan(&count); err != nil || count <= maxBlocks {
		return err
	}
	return Mistakes{fmt.Sprintf("At most %d servers can be blocked one by one. Write a rule in the policy that lists those that are allowed.", maxBlocks)}
}

// RemoveBlock returns store.ErrNotFound if there was no such block.
func RemoveBlock(ctx context.Context, tx *sql.Tx, name, scope string) error {
	if err := Touch(ctx, tx, scope); err != nil {
		return err
	}
	_, err := store.One(ctx, tx, store.Column[string], `DELETE FROM mcp_blocks WHERE name = $1 AND scope = $2 RETURNING name`, ServerName(name), scope)
	return err
}

// spellings returns the patterns for the names that a hook may see for a server. Agents put _ for the signs that a tool's
// name cannot have, some for - too, and put a plugin's name before its server's.
func spellings(name string) []string {
	only := func(signs string) string {
		return strings.Map(func(r rune) rune {
			if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || strings.ContainsRune(signs, r) {
				return r
			}
			return '_'
		}, name)
	}
	patterns := []string{only(""), only("-"), only("-."), "plugin_*_" + only("-")}
	if !strings.ContainsAny(name, "?{}|^,!") { // A pattern cannot have these.
		patterns = append(patterns, name, "plugin:*:"+name)
	}
	slices.Sort(patterns)
	return slices.Compact(patterns)
}
