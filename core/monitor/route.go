package monitor

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/beamguard/beam/core/ascii"
)

// purpose is what a path is for, going by its name.
type purpose uint8

const (
	page purpose = iota
	// static files, and what a sync client fetches, come by the hundred from people who mean no harm.
	static
	// landing pages exist on every site, so finding one means nothing.
	landing
	signIn
	// maybeSignIn is a name that other things go by too, or where expired sessions are renewed.
	maybeSignIn
	wordPressLogin
	xmlRPC
	llm
	roles
	keys
)

// route is a request's path, in lower case.
type route struct {
	path, query []byte
	purpose     purpose
}

func (r *route) read(method, target []byte) {
	path, query, _ := bytes.Cut(target, []byte("?"))
	if len(path) > 0 && path[0] != '/' {
		if _, rest, absolute := bytes.Cut(path, []byte("://")); absolute {
			path = rest[max(bytes.IndexByte(rest, '/'), 0):]
		}
	}
	// Servers read //xmlrpc.php and /xmlrpc%2ephp as /xmlrpc.php.
	out := r.path[:0]
	for i := 0; i < len(path); i++ {
		c := path[i]
		if c == '%' && ascii.Hex(path[i+1:], 2) >= 0 {
			c, i = byte(ascii.Hex(path[i+1:], 2)), i+2
		}
		if c != '/' || len(out) == 0 || out[len(out)-1] != '/' {
			out = append(out, ascii.Lower(c))
		}
	}
	r.path, r.query = bytes.TrimSuffix(out, []byte("/")), query
	r.purpose = purposeOf(method, r.path)
}

func purposeOf(method, path []byte) purpose {
	switch string(method) {
	case "PROPFIND", "PROPPATCH", "REPORT", "MKCOL", "MKCALENDAR", "MOVE", "COPY", "LOCK", "UNLOCK", "SEARCH", "OPTIONS":
		return static
	case "POST", "PUT", "PATCH":
		if written := purposeOfWrite(path); written != page && !synced(path) {
			return written
		}
	}
	switch string(path) {
	case "", "/index.html", "/index.htm", "/index.php", "/robots.txt", "/sitemap.xml", "/ads.txt", "/health", "/healthz":
		return landing
	}
	if isStatic(path[bytes.LastIndexByte(path, '.')+1:]) || synced(path) || endsInDigest(path) {
		return static
	}
	return page
}

func purposeOfWrite(path []byte) purpose {
	// PHP runs the script whatever follows its name.
	switch {
	case bytes.Contains(path, []byte("/wp-login.php")):
		return wordPressLogin
	case bytes.Contains(path, []byte("/xmlrpc.php")):
		return xmlRPC
	}
	last := path[bytes.LastIndexByte(path, '/')+1:]
	if end := bytes.IndexAny(last, ".;:"); end > 0 {
		if verb := last[bytes.LastIndexByte(last, ':')+1:]; string(verb) == "generatecontent" || string(verb) == "streamgeneratecontent" {
			return llm
		}
		last = last[:end]
	}
	switch string(last) {
	case "login", "log-in", "log_in", "logon", "signin", "sign-in", "sign_in", "dologin", "login_check", "j_security_check", "j_spring_security_check":
		return signIn
	case "session", "sessions", "auth", "authenticate", "token", "credentials":
		return maybeSignIn
	case "completions", "completion", "chat", "generate", "embeddings", "llm", "ai", "ask":
		return llm
	case "messages", "responses":
		if bytes.HasSuffix(path[:len(path)-len(last)], []byte("/v1/")) {
			return llm
		}
	case "role", "roles", "admins", "make-admin", "grant-admin", "role-mappings":
		return roles
	case "api-keys", "api_keys", "apikeys", "api-key", "api_key", "apikey", "api-tokens", "api_tokens", "access-tokens", "access_tokens",
		"personal_access_tokens", "personal-access-tokens", "application-passwords":
		return keys
	}
	return page
}

func isStatic(extension []byte) bool {
	switch string(extension) {
	case "css", "js", "mjs", "map", "wasm", "webmanifest", "png", "jpg", "jpeg", "gif", "svg", "ico", "webp", "avif", "bmp", "heic",
		"woff", "woff2", "ttf", "otf", "eot", "mp3", "mp4", "m4a", "m4s", "m3u8", "ts", "webm", "ogg", "wav", "vtt", "swf", "pdf", "pbf", "mvt",
		"deb", "rpm", "whl", "pom", "sha1", "md5", "narinfo":
		return true
	}
	return false
}

// synced reports whether a path is one that file-sync, chat and registry clients, or a framework's own scripts, fetch in bulk.
func synced(path []byte) bool {
	first, rest, _ := bytes.Cut(bytes.TrimPrefix(path, []byte("/")), []byte("/"))
	for range 2 { // The app may be in a folder.
		switch string(first) {
		case "remote.php", "public.php", "ocs", "dav", "webdav", "caldav", "carddav", "dav.php", "seafhttp", "_matrix", "_next", "_nuxt", ".well-known":
			return true
		}
		first, rest, _ = bytes.Cut(rest, []byte("/"))
	}
	return false
}

// endsInDigest is true for lookups in a build cache or a registry, which miss all the time.
func endsInDigest(path []byte) bool {
	const shortest = 32
	return len(path) > shortest && !slices.ContainsFunc(path[len(path)-shortest:], func(c byte) bool { return !ascii.IsHex(c) })
}

// shape hashes the path with its ids left out, so that /orders/1 and /orders/2 are one route.
func (r *route) shape(seed maphash.Seed) uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	for segment := range bytes.SplitSeq(r.path, []byte("/")) {
		const shortName = 3 // Such as v2.
		if len(segment) > 0 && !ascii.IsDigit(segment[0]) && (len(segment) <= shortName || !bytes.ContainsAny(segment, "0123456789")) {
			_, _ = h.Write(segment)
		}
		_ = h.WriteByte('/')
	}
	return h.Sum64()
}
