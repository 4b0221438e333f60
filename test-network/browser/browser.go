// Package browser drives the console in headless Chromium, as a user would.
//
// A test fails on a script error, a breach of the content security policy, a missing message, a
// server error, or a page that is wider than the window. When CATALOGCHAIN_SCREENSHOTS names a
// folder, Shot saves pictures there.
package browser

import (
	"context"
	"iter"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/catalogchain/catalogchain/test-network/need"
)

// patience bounds every step. It is long, since tests must pass on a busy machine.
const patience = 2 * time.Minute

// The size of the window, that of an ordinary office laptop.
const width, windowHeight = 1366, 768

// Browser is one window on one server.
type Browser struct {
	t   testing.TB
	ctx context.Context
	url string
}

// Start opens a window on the server at address. It uses CATALOGCHAIN_CHROMIUM, or chromium on PATH.
func Start(t testing.TB, address string) *Browser {
	t.Helper()
	program := os.Getenv("CATALOGCHAIN_CHROMIUM")
	if program == "" {
		program = need.Program(t, "chromium")
	}
	// Chromium is killed, and so leaves its files behind.
	scratch, err := os.MkdirTemp("", "chromium-") //nolint:usetesting // a test's own folder has too long a name for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(scratch) }) // a process that is still ending may add one
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.Env("TMPDIR="+scratch),
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("hide-scrollbars", true), chromedp.Flag("force-prefers-reduced-motion", true),
		chromedp.Flag("accept-lang", "zh-CN"))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeWindow := chromedp.NewContext(allocator)
	b := &Browser{t, ctx, strings.TrimSuffix(address, "/")}
	watched := make(chan struct{})
	t.Cleanup(func() {
		if t.Failed() {
			b.saveFailure()
		}
		closeWindow()
		release()
		<-watched
	})
	// The browser lives as long as the context of its first action, so that one has no deadline.
	if err := chromedp.Do(ctx, chromedp.EmulateViewport(width, windowHeight)); err != nil {
		close(watched)
		t.Fatalf("starting %s: %v", program, err)
	}
	go leaveUnsaved(ctx, chromedp.Events(ctx, page.JavascriptDialogOpening))
	messages := chromedp.Console(ctx)
	go func() {
		defer close(watched)
		for m, err := range messages {
			// A refused form is answered with a 4xx status, which Chromium logs as an error.
			refusal := m.Source == "network" && strings.Contains(m.Text, "status of 4") && !strings.Contains(m.URL, "/static/")
			if err == nil && !refusal && (m.IsException() || m.Type == chromedp.ConsoleError) {
				t.Errorf("browser console, %s: %s", m.URL, m.Text)
			}
		}
	}()
	return b
}

// leaveUnsaved agrees whenever a form asks whether to leave without saving.
func leaveUnsaved(ctx context.Context, questions iter.Seq2[page.EventJavascriptDialogOpening, error]) {
	for _, err := range questions {
		if err != nil {
			return
		}
		_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
	}
}

func run[T any](b *Browser, what string, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	result, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatalf("%s: %v", what, err)
	}
	return result
}

// Open goes to a path, or to a whole address on the server.
func (b *Browser) Open(path string) {
	b.t.Helper()
	run(b, "opening "+path, chromedp.Navigate(b.url+strings.TrimPrefix(path, b.url)))
	b.inspect()
}

// SignIn signs in, in place of whoever was signed in before.
func (b *Browser) SignIn(username, password string) {
	b.t.Helper()
	b.Open("/signin")
	b.Fill("username", username, "password", password)
	b.Press("main button")
	if b.Path() != "/" {
		b.t.Fatalf("signing in as %s: %s", username, b.Text("main"))
	}
}

// Language switches to "zh", in which a window starts, or "en", and stays on the page.
func (b *Browser) Language(tag string) {
	b.t.Helper()
	b.openIn(tag, b.Path())
}

func (b *Browser) openIn(language, path string) {
	b.t.Helper()
	b.Open("/language/" + language + "?next=" + url.QueryEscape(path))
}

// Path returns the page's path and query.
func (b *Browser) Path() string {
	b.t.Helper()
	return Eval[string](b, "location.pathname + location.search")
}

// Eval returns the value of a JavaScript expression.
func Eval[T any](b *Browser, expression string) T {
	b.t.Helper()
	return run(b, expression, chromedp.Evaluate[T](expression))
}

// inspect checks what must hold of every page.
func (b *Browser) inspect() {
	b.t.Helper()
	if flaws := call[[]string](b, "flaws"); len(flaws) > 0 {
		b.t.Errorf("%s: %s", b.Path(), strings.Join(flaws, "; "))
	}
}
