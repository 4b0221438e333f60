package matrix

import (
	"cmp"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// keptBytes is how much of an answer is kept. The export of a large city has gigabytes.
const keptBytes = 64 << 20

// Answer is what a request got.
type Answer struct {
	// Status is 401 for being sent to the sign-in page. A command that fails has 400.
	Status int
	// Code is the API's; of a page, its first problem; of a command, its complaint.
	Code    string
	Content []byte
	// Took is the time until the last byte.
	Took time.Duration
}

func (a Answer) String() string { return fmt.Sprintf("%d %.100s", a.Status, a.Code) }

var problemIn = regexp.MustCompile(`"code":"([\w.]+)"|(?:id="refusal">\s*<p|class="problem")>([^<]*)`)

// Ask makes the request of a rule that is resolved.
func (w *World) Ask(c *Caller, token string, rule Rule) Answer {
	if rule.actor != "" {
		c, token = w.actingAs(c, rule), rule.actor
	}
	if rule.Surface == CLI {
		return run(c, rule)
	}
	address, body, kind := w.URL+"/api/v1"+escapeQuery(rule.Path), strings.TrimPrefix(rule.body, "@"), "application/json"
	client := &http.Client{}
	if rule.Surface == Console {
		address, client = w.URL+escapeQuery(rule.Path), c.browser.Client
		body, kind = consoleForm(rule.body, c.csrf)
	} else if body != rule.body {
		kind = "application/octet-stream"
	}
	if rule.Method == http.MethodGet {
		body = ""
	}
	request, err := http.NewRequestWithContext(w.t.Context(), rule.Method, address, strings.NewReader(body))
	if err != nil {
		w.t.Fatal(err)
	}
	// The console gets the token too, which must count for nothing there.
	request.Header = http.Header{"Content-Type": {kind}, "Authorization": {"Bearer " + token}, "Accept-Language": {"en"}}
	began := time.Now()
	response, err := client.Do(request)
	if err != nil {
		w.t.Fatalf("%s as %s: %v", rule, c.Name, err)
	}
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(io.LimitReader(response.Body, keptBytes))
	if err == nil {
		_, err = io.Copy(io.Discard, response.Body)
	}
	if err != nil {
		w.t.Errorf("%s as %s: %v", rule, c.Name, err)
	}
	got := Answer{Status: response.StatusCode, Content: content, Took: time.Since(began)}
	if got.Status >= http.StatusBadRequest {
		if problem := problemIn.FindSubmatch(content); problem != nil {
			got.Code = cmp.Or(string(problem[1]), string(problem[2]))
		}
	}
	// A change of password ends the session too. Only a person made for it may do that.
	signsOut := rule.Path == "/signout" || rule.Path == "/account" && rule.Method == http.MethodPost && rule.actor != ""
	if strings.HasPrefix(response.Header.Get("Location"), "/signin") && (c.Is&Accounts == 0 || !signsOut) {
		got.Status = http.StatusUnauthorized
	}
	return got
}

func run(c *Caller, rule Rule) Answer {
	began := time.Now()
	result := c.User.Run(rule.body, strings.Split(rule.args, separator)...)
	got := Answer{Status: http.StatusOK, Content: []byte(result.Stdout), Took: time.Since(began)}
	if result.Status != 0 {
		got.Status, got.Code = http.StatusBadRequest, strings.Join(strings.Fields(result.Stderr), " ")
	}
	return got
}

func consoleForm(rule, csrf string) (body, kind string) {
	fields, file, uploads := strings.Cut(rule, "@")
	form, _ := url.ParseQuery(fields + "&_csrf=" + csrf) // a field that is left out shows in the answers
	if !uploads {
		return form.Encode(), "application/x-www-form-urlencoded"
	}
	var out strings.Builder // never fails
	parts := multipart.NewWriter(&out)
	for name := range form {
		_ = parts.WriteField(name, form.Get(name))
	}
	part, _ := parts.CreateFormFile("file", "rows.csv")
	_, _ = io.WriteString(part, file)
	_ = parts.Close()
	return out.String(), parts.FormDataContentType()
}

func escapeQuery(path string) string {
	path, query, _ := strings.Cut(path, "?")
	values, _ := url.ParseQuery(query) // a parameter that is left out shows in the answers
	return strings.TrimSuffix(path+"?"+values.Encode(), "?")
}
