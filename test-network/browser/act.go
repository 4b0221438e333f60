package browser

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

//go:embed page.js
var pageScript string

func script(function string, arguments ...string) string {
	encoded, _ := json.Marshal(append([]string{}, arguments...))
	return fmt.Sprintf("%s.%s(...%s)", strings.TrimSpace(pageScript), function, encoded)
}

func call[T any](b *Browser, function string, arguments ...string) T {
	b.t.Helper()
	return run(b, fmt.Sprint(function, arguments), chromedp.Evaluate[T](script(function, arguments...)))
}

// Fill sets fields, given as pairs of name and value. A choice may be given by its label, and a
// field without a name by a CSS selector that starts with "#".
func (b *Browser) Fill(pairs ...string) {
	b.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		call[chromedp.Void](b, "fill", pairs[i], pairs[i+1])
	}
}

// Keys types on the keyboard.
func (b *Browser) Keys(keys string) {
	b.t.Helper()
	for _, key := range keys {
		// The text goes with the key going down, as on a keyboard, so that a page can prevent it.
		events := kb.Encode(key)
		events[0].Text = events[1].Text
		for _, event := range []*input.DispatchKeyEventParams{events[0], events[len(events)-1]} {
			if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, *event); err != nil {
				b.t.Fatalf("typing %q: %v", key, err)
			}
		}
	}
}

// Paste pastes text where the cursor is.
func (b *Browser) Paste(text string) {
	b.t.Helper()
	call[chromedp.Void](b, "paste", text)
}

// Value returns what the field that a CSS selector matches holds.
func (b *Browser) Value(selector string) string {
	b.t.Helper()
	return call[string](b, "value", selector)
}

// Upload chooses a file for the field "file".
func (b *Browser) Upload(path string) {
	b.t.Helper()
	run(b, "choosing "+path, chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{path}))
}

// Click clicks something that leaves the page in place, and agrees if it is asked to confirm. The
// target is the text of a button or link, or a CSS selector.
func (b *Browser) Click(target string) {
	b.t.Helper()
	run(b, "clicking "+target, b.aim(target))
}

// aim returns the last click that a target needs.
func (b *Browser) aim(target string) chromedp.Action[chromedp.Void] {
	b.t.Helper()
	at := call[struct {
		X        float64 `json:"x"`
		Y        float64 `json:"y"`
		Confirms bool    `json:"confirms"`
	}](b, "locate", target)
	click := chromedp.MouseClickXY(at.X, at.Y)
	if !at.Confirms {
		return click
	}
	run(b, "clicking "+target, click)
	return b.aim("#confirm [value=yes]")
}

// Press is Click for a link or a button that loads a page. It returns the page's HTTP status.
func (b *Browser) Press(target string) int {
	b.t.Helper()
	return b.load(target, b.Click)
}

// Enter is Keys for keys that load a page, with the Enter key after them.
func (b *Browser) Enter(keys string) int {
	b.t.Helper()
	return b.load(keys+"\r", b.Keys)
}

func (b *Browser) load(target string, act func(string)) int {
	b.t.Helper()
	call[chromedp.Void](b, "markLeft")
	act(target)
	var status int
	b.waitUntil("the page after "+target, func() bool {
		// This fails while one page gives way to the next.
		status, _ = chromedp.Run(b.ctx, chromedp.Evaluate[int](script("arrival")))
		return status != 0
	})
	b.inspect()
	return status
}

// Download is Click for a link or a button that saves a file. It returns the file's content.
func (b *Browser) Download(target string) []byte {
	b.t.Helper()
	dir := b.t.TempDir()
	behavior := cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, DownloadPath: dir}
	if _, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior, behavior); err != nil {
		b.t.Fatal(err)
	}
	b.Click(target)
	var content []byte
	b.waitUntil("the download of "+target, func() bool {
		// Chromium writes under other names until the file is whole.
		files, _ := os.ReadDir(dir)
		if len(files) != 1 || strings.HasPrefix(files[0].Name(), ".") || strings.HasSuffix(files[0].Name(), ".crdownload") {
			return false
		}
		var err error
		content, err = os.ReadFile(filepath.Join(dir, files[0].Name()))
		return err == nil
	})
	return content
}

// Texts returns the text of each visible element that a CSS selector matches.
func (b *Browser) Texts(selector string) []string {
	b.t.Helper()
	return call[[]string](b, "texts", selector)
}

// Text is Texts, on a line each.
func (b *Browser) Text(selector string) string {
	b.t.Helper()
	return strings.Join(b.Texts(selector), "\n")
}

// Expect ends the test unless the page shows every one of the texts.
func (b *Browser) Expect(texts ...string) {
	b.t.Helper()
	page := b.Text("main")
	for _, text := range texts {
		if !strings.Contains(page, text) {
			b.t.Fatalf("%s does not show %q; it reads:\n%s", b.Path(), text, page)
		}
	}
}

// WaitFor waits until a page that changes by itself shows a text.
func (b *Browser) WaitFor(text string) {
	b.t.Helper()
	b.waitUntil(text, func() bool {
		// This fails while one page gives way to the next.
		texts, _ := chromedp.Run(b.ctx, chromedp.Evaluate[[]string](script("texts", "main")))
		return strings.Contains(strings.Join(texts, ""), text)
	})
	b.inspect()
}

func (b *Browser) waitUntil(what string, happened func() bool) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.t.Fatalf("waited in vain for %s; %s reads:\n%s", what, b.Path(), b.Text("main"))
		}
	}
}

// Barriers lists what would keep some people from using the page: faint text, and controls without a name.
func (b *Browser) Barriers() []string {
	b.t.Helper()
	return call[[]string](b, "barriers")
}
