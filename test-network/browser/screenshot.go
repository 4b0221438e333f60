package browser

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/chromedp"
)

// Shot saves the whole page as NAME.png, if screenshots were asked for.
func (b *Browser) Shot(name string) {
	b.t.Helper()
	if err := b.save(name); err != nil {
		b.t.Errorf("screenshot %s: %v", name, err)
	}
}

// Look opens the present page in English and then in Chinese, which checks it in both, and saves
// NAME.en.png and NAME.zh.png. What was typed is lost.
func (b *Browser) Look(name string) {
	b.t.Helper()
	b.LookAt(b.Path(), name)
}

// LookAt is Look for a page that is not open yet, which saves loading it a third time.
func (b *Browser) LookAt(path, name string) {
	b.t.Helper()
	for _, language := range []string{"en", "zh"} {
		b.openIn(language, path)
		b.Shot(name + "." + language)
	}
}

func (b *Browser) saveFailure() {
	_ = b.save("failed-" + strings.ReplaceAll(b.t.Name(), "/", "-"))
}

func (b *Browser) save(name string) error {
	dir := os.Getenv("CATALOGCHAIN_SCREENSHOTS")
	if dir == "" {
		return nil
	}
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	// The window grows to the page, so that fixed and sticky parts stay where a user sees them.
	height, err := chromedp.Run(ctx, chromedp.Evaluate[int64]("Math.min(document.documentElement.scrollHeight, 3000)"))
	if err != nil {
		return err
	}
	grows := height > windowHeight
	if grows {
		if err := chromedp.Do(ctx, chromedp.EmulateViewport(width, height)); err != nil {
			return err
		}
	}
	picture, err := chromedp.Run(ctx, chromedp.CaptureScreenshot())
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, name+".png"), picture, 0o600); err != nil || !grows {
		return err
	}
	return chromedp.Do(ctx, chromedp.EmulateViewport(width, windowHeight))
}
