//go:build (e2e || bench) && unix

// Package wordpress runs a real WordPress on loopback for a test. `make wordpress` fetches it.
//
// Every site has its own copy of the files and its own MariaDB, and reads nothing from /etc, so it runs in the
// end-to-end sandbox as it does outside.
package wordpress

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/beamguard/beam/platform/must"
)

// The site's administrator.
const (
	User     = "admin"
	Password = "loom-and-shuttle-42"
)

// FirstPost is the id of "Field notes 1". There are 24 such posts, each with a heading and three paragraphs.
const FirstPost = 101

//go:embed install.php
var installScript string

// Site is a running WordPress.
type Site struct {
	// URL is http://127.0.0.1:PORT, with no slash at the end.
	URL string
	// Dir holds the site's files. Uploads go to wp-content/uploads.
	Dir    string
	socket string
}

// Start installs a new site, which is stopped and removed when the test ends.
func Start(t testing.TB) *Site {
	t.Helper()
	source := cmp.Or(os.Getenv("BEAM_E2E_WORDPRESS"), "../../.tools/wordpress")
	root, err := os.MkdirTemp("", "wp") // A test's own folder may be too long for a socket's name.
	must.Succeed(t, err)
	t.Cleanup(func() { must.Succeed(t, os.RemoveAll(root)) })
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must.Succeed(t, err)
	address := listener.Addr().String()
	site := &Site{URL: "http://" + address, Dir: filepath.Join(root, "site"), socket: filepath.Join(root, "db.sock")}

	if err := os.CopyFS(site.Dir, os.DirFS(source)); err != nil {
		t.Fatalf("%v; run `make wordpress`", err)
	}
	site.startDatabase(t, filepath.Join(root, "db"))
	must.Succeed(t, os.WriteFile(filepath.Join(site.Dir, "wp-config.php"), fmt.Appendf(nil, config, site.socket, site.URL), 0o600))
	output(t, site.php("--", User, Password), installScript)

	must.Succeed(t, listener.Close())
	server := site.php("-S", address)
	server.Env = append(os.Environ(), "PHP_CLI_SERVER_WORKERS=4")
	serve(t, server, "tcp", address)
	return site
}

const config = `<?php
define('DB_NAME', 'wordpress');
define('DB_USER', 'root');
define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:%s');
define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '%s');
define('WP_SITEURL', WP_HOME);
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOSAVE_INTERVAL', 3600);
define('AUTOMATIC_UPDATER_DISABLED', true);
$table_prefix = 'wp_';
require_once ABSPATH . 'wp-settings.php';
`

func (s *Site) startDatabase(t testing.TB, dir string) {
	t.Helper()
	must.Succeed(t, os.MkdirAll(filepath.Join(dir, "wordpress"), 0o700)) // A folder is a database.
	// With no accounts to set up it starts at once. Only this user can reach its socket.
	args := []string{
		"--no-defaults", "--datadir=" + dir, "--tmpdir=" + filepath.Dir(dir), "--socket=" + s.socket, "--skip-networking", "--skip-grant-tables",
		"--skip-innodb", "--default-storage-engine=MyISAM", "--character-set-server=utf8mb4",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--user=root")
	}
	serve(t, exec.Command("/usr/sbin/mariadbd", args...), "unix", s.socket)
}

// Query runs SQL and returns the rows, one on a line, with tabs between the columns and nothing escaped.
func (s *Site) Query(t testing.TB, sql string) string {
	t.Helper()
	client := exec.Command("mariadb", "--no-defaults", "--socket="+s.socket, "--user=root", "--default-character-set=utf8mb4",
		"--batch", "--raw", "--skip-column-names", "wordpress")
	return strings.TrimSuffix(output(t, client, sql), "\n")
}

// Option returns a row of wp_options, such as "blogname".
func (s *Site) Option(t testing.TB, name string) string {
	t.Helper()
	return s.Query(t, fmt.Sprintf("SELECT option_value FROM wp_options WHERE option_name = X'%x'", name))
}

// PHP runs code with WordPress loaded, as the administrator, and returns what it prints. The args are $argv[1] and on.
func (s *Site) PHP(t testing.TB, code string, args ...string) string {
	t.Helper()
	return output(t, s.php(append([]string{"--"}, args...)...), "<?php require 'wp-load.php'; wp_set_current_user(1); "+code)
}

func (s *Site) php(args ...string) *exec.Cmd {
	options := []string{"-n"}
	for _, setting := range strings.Fields(`zend_extension=opcache opcache.enable_cli=1 display_errors=0 log_errors=1 memory_limit=256M
		upload_max_filesize=32M post_max_size=32M extension=mysqlnd extension=mysqli extension=xml extension=dom extension=simplexml
		extension=mbstring extension=gd extension=ctype extension=fileinfo extension=iconv extension=exif extension=tokenizer`) {
		options = append(options, "-d", setting)
	}
	cmd := exec.Command("php", append(options, args...)...)
	cmd.Dir = s.Dir
	return cmd
}

// serve starts a server and waits until it listens. It is ended, with its workers, when the test ends.
func serve(t testing.TB, server *exec.Cmd, network, address string) {
	t.Helper()
	var log bytes.Buffer
	server.Stdout, server.Stderr = &log, &log
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must.Succeed(t, server.Start())
	running, ended := context.WithCancel(context.Background())
	go func() {
		_ = server.Wait() // It only ever ends by a signal or a fault.
		ended()
	}()
	stop := func() {
		_ = syscall.Kill(-server.Process.Pid, syscall.SIGKILL) // It may be gone already.
		<-running.Done()
	}
	t.Cleanup(stop)
	for deadline := time.Now().Add(2 * time.Minute); running.Err() == nil && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if conn, err := net.Dial(network, address); err == nil {
			must.Succeed(t, conn.Close())
			return
		}
	}
	stop()
	t.Fatalf("%s does not listen on %s:\n%s", server.Path, address, &log)
}

func output(t testing.TB, cmd *exec.Cmd, input string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd.Path, err, stdout, &stderr)
	}
	return string(stdout)
}
