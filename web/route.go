package web

// A handler answers one request. The error it returns is shown to the user in their language.
type handler func(*request) error

type route struct {
	pattern string
	handle  handler
	// again shows the page that holds the form, when handle refuses what was sent.
	again handler
	// public routes are the few that lead to signing in.
	public bool
}

// routes is filled by each area's init function.
var routes []route

// get adds a page for signed-in users. The use cases that it calls check the role.
func get(path string, show handler) {
	routes = append(routes, route{pattern: "GET " + path, handle: show})
}

// post adds an action for signed-in users. When it fails, again shows the form's page with what
// was typed and with each problem beside its field.
func post(path string, act, again handler) {
	routes = append(routes, route{pattern: "POST " + path, handle: act, again: again})
}

// publicForm adds a page and its action that need no session.
func publicForm(path string, show, act handler) {
	routes = append(routes,
		route{pattern: "GET " + path, handle: show, public: true},
		route{pattern: "POST " + path, handle: act, again: show, public: true})
}

// Routes returns the method and pattern of every page and action.
func Routes() (patterns []string) {
	for _, route := range routes {
		patterns = append(patterns, route.pattern)
	}
	return patterns
}
