package web

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"net/http"
	"runtime"
	"strings"
)

// Every page is one file, templates/AREA/PAGE.html. It may use the templates in templates/shared
// and those in its own folder whose names start with "_".
//
//go:embed all:templates
var templateFiles embed.FS

// pageTemplate lends out copies of one page's template. Each copy's functions are bound to a view
// of its own, so that components reach the request without it being passed down to them.
type pageTemplate struct {
	source *template.Template
	idle   chan *view
}

func loadPages() (map[string]*pageTemplate, error) {
	shared, err := template.New("").Funcs(new(view).functions()).ParseFS(templateFiles, "templates/shared/*.html")
	if err != nil {
		return nil, err
	}
	files, _ := fs.Glob(templateFiles, "templates/*/[^_]*.html")
	pages := map[string]*pageTemplate{}
	for _, file := range files {
		name := strings.TrimSuffix(strings.TrimPrefix(file, "templates/"), ".html")
		area, _, _ := strings.Cut(name, "/")
		if area == "shared" {
			continue
		}
		parts, _ := fs.Glob(templateFiles, "templates/"+area+"/_*.html")
		source, err := template.Must(shared.Clone()).ParseFS(templateFiles, append(parts, file)...)
		if err != nil {
			return nil, err
		}
		pages[name] = &pageTemplate{source, make(chan *view, runtime.GOMAXPROCS(0))}
	}
	return pages, nil
}

// with lends a view of the request to a function.
func (p *pageTemplate) with(r *request, use func(*view) error) error {
	var v *view
	select {
	case v = <-p.idle:
	default:
		v = new(view)
		v.template = template.Must(p.source.Clone()).Funcs(v.functions())
	}
	v.request = r
	err := use(v)
	*v = view{template: v.template}
	select {
	case p.idle <- v:
	default:
	}
	return err
}

// frame is what the layout puts around a page.
type frame struct {
	Title, Content template.HTML
	Data           any
	Menu           menu
	Notice         string
	// Problems are those that no field of the page has shown.
	Problems []string
	Refused  bool
	// Posted is set when the page answers a form, and so is not at its own address.
	Posted bool
}

// render answers with a page, such as "entries/list", inside the layout.
func (r *request) render(name string, data any) error {
	return r.answer(name, func(v *view) (template.HTML, error) {
		f := frame{Data: data, Menu: menuFor(r.who, r.here().Path), Refused: r.problem != nil, Posted: r.form != nil}
		var err error
		if f.Title, err = v.execute("title", data); err != nil {
			return "", err
		}
		if f.Content, err = v.execute("content", data); err != nil {
			return "", err
		}
		f.Problems, f.Notice = v.unshownProblems(), r.notice()
		return v.execute("layout", f)
	})
}

// renderPart answers with one template of a page alone, for a script to put in place.
func (r *request) renderPart(name, part string, data any) error {
	return r.answer(name, func(v *view) (template.HTML, error) { return v.execute(part, data) })
}

// answer sends nothing until the whole page is made, so a failure never leaves half of one.
func (r *request) answer(name string, build func(*view) (template.HTML, error)) error {
	p := r.pages[name]
	if p == nil {
		return fmt.Errorf("there is no template %s", name)
	}
	return p.with(r, func(v *view) error {
		html, err := build(v)
		if err != nil {
			return err
		}
		status := http.StatusOK
		if r.problem != nil {
			status = int(r.problem.Kind)
		}
		r.w.Header().Set("Content-Type", "text/html; charset=utf-8")
		r.w.WriteHeader(status)
		_, _ = io.WriteString(r.w, string(html)) // it fails only when the browser has gone
		return nil
	})
}

func (v *view) execute(name string, data any) (template.HTML, error) {
	var out bytes.Buffer
	err := v.template.ExecuteTemplate(&out, name, data)
	return template.HTML(out.String()), err //nolint:gosec // html/template has escaped it.
}
