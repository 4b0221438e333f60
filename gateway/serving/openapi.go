package serving

import (
	"fmt"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/gateway/page"
)

// CallHeader is the header of an answer that has the call's id in the log.
const CallHeader = "Call-Id"

type object = map[string]any

var valueForms = map[lake.Type]object{
	lake.Integer:  {"format": "int64"},
	lake.Decimal:  {"format": "decimal"},
	lake.Float:    {"format": "double"},
	lake.Boolean:  {"enum": []any{"true", "false", nil}},
	lake.Date:     {"format": "date"},
	lake.DateTime: {"examples": []string{"2026-01-05 09:30:00"}},
	lake.Binary:   {"contentEncoding": "base64"},
}

func text(description string) object { return object{"type": "string", "description": description} }

func listOf(items object) object { return object{"type": "array", "items": items} }

func objectOf(properties object, required ...string) object {
	return object{"type": "object", "properties": properties, "required": append([]string{}, required...)}
}

func schemaNamed(name string) object { return object{"$ref": "#/components/schemas/" + name} }

func jsonOf(schema object) object { return object{"application/json": object{"schema": schema}} }

func parameter(name string, schema object) object {
	return object{"name": name, "in": "query", "description": schema["description"], "schema": schema}
}

func operation(id, summary string, answer object, parameters ...object) object {
	headers := object{CallHeader: object{"description": "The call's id in the log, by which it can be proved", "schema": object{"type": "string"}}}
	return object{"operationId": id, "summary": summary, "parameters": append([]object{}, parameters...), "responses": object{
		"200":     object{"description": "The answer", "headers": headers, "content": jsonOf(answer)},
		"default": object{"description": "A refusal. Repeat after a 429 or a 503", "headers": headers, "content": jsonOf(schemaNamed("Failure"))},
	}}
}

func withBody(o, schema object) object {
	o["requestBody"] = object{"required": true, "content": jsonOf(schema)}
	return o
}

// OpenAPI returns the description in OpenAPI 3.1, for a node at an address. Without one, its paths
// are relative to wherever it was fetched.
func (i Interface) OpenAPI(address string) map[string]any {
	var paths object
	switch i.Mode {
	case rules.DeliverCheck:
		paths = i.checkPaths()
	case rules.DeliverIntersection:
		paths = intersectionPaths()
	default:
		paths = i.storedPaths()
	}
	if i.Proxied {
		paths["/"+Proxy] = object{"post": i.proxyOperation()}
	}
	failure := objectOf(object{"code": text("Stable; programs branch on it"), "message": text("In the language of Accept-Language"), "field": text("The parameter at fault")}, "code", "message")
	return object{
		"openapi": "3.1.0",
		"info": object{
			"title": i.EntryName, "version": i.Grant,
			"description": fmt.Sprintf("The entry %s under the grant %s. Every value is a string or null. Every call is logged.", i.Entry, i.Grant),
		},
		"servers":  []object{{"url": address + Path + i.Grant}},
		"security": []object{{"credential": []string{}}},
		"paths":    paths,
		"components": object{
			"securitySchemes": object{"credential": object{"type": "http", "scheme": "bearer", "description": "An application's credential for this grant"}},
			"schemas":         object{"Row": i.rowSchema(), "Failure": objectOf(object{"error": failure}, "error")},
		},
	}
}

func (i Interface) rowSchema() object {
	properties, names := object{}, []string{}
	for _, item := range i.Items {
		schema := object{"type": []string{"string", "null"}, "description": item.Description}
		if item.Masked {
			schema["description"] = strings.TrimSpace("Masked. " + item.Description)
		}
		for name, value := range valueForms[item.Type] {
			schema[name] = value
		}
		properties[item.Name], names = schema, append(names, item.Name)
	}
	return objectOf(properties, names...)
}

// withSource adds to an answer's members those that say which data it is from.
func withSource(properties object) object {
	properties["batch"] = object{"type": "integer", "description": "The latest batch of the data that the answer is from"}
	properties["set_aside"] = object{"type": "integer", "description": "Rows of that data's batches that failed their checks, and are not served"}
	return properties
}

// storedPaths are the operations that answer from the lake.
func (i Interface) storedPaths() object {
	id, row := text("Stands for the row's key under this grant"), schemaNamed("Row")
	answer := func(properties object, required ...string) object {
		return objectOf(withSource(properties), append(required, "batch", "set_aside")...)
	}
	paged := func(name string, item object) object {
		return answer(object{
			name:         listOf(item),
			"next":       text("The cursor of the next page. A page may be short or empty and still have one"),
			"checkpoint": text("On the last page: what to give as since for the changes from here on"),
		}, name)
	}
	cursor := parameter("cursor", text("The next of the page before"))
	limit := parameter("limit", object{"type": "integer", "minimum": 1, "maximum": page.MaxLimit, "default": DefaultLimit, "description": "The most rows on a page"})
	where := listOf(object{"type": "string"})
	where["description"] = `Conditions on the values as they are shown, such as "ITEM = VALUE"; repeat them on every page`

	asked, parameters := object{"id": id}, []object{parameter("id", id)}
	if len(i.Key) > 0 {
		key := listOf(object{"type": "string"})
		key["description"], key["minItems"], key["maxItems"] = "In place of id: "+strings.Join(i.Key, ", "), len(i.Key), len(i.Key)
		asked["key"], parameters = key, append(parameters, parameter("key", key))
	}
	found := answer(object{"id": id, "row": object{"oneOf": []object{row, {"type": "null"}}}}, "id", "row")
	change := objectOf(object{
		"id": id, "op": object{"type": "string", "enum": []string{"put", "delete"}}, "row": row,
		"key": object{"type": "object", "description": "Of a deleted row, if the grant shows it"},
	}, "id", "op")
	return object{
		"/" + Row: object{
			"get":  operation("getRow", "Look up one row", found, parameters...),
			"post": withBody(operation("findRow", "Look up one row, keeping its key out of the address", found), objectOf(asked)),
		},
		"/" + Rows: object{"get": operation("listRows", "Page through the rows as they were at the first page",
			paged(Rows, objectOf(object{"id": id, "row": row}, "id", "row")), cursor, limit, parameter("where", where))},
		"/" + Changes: object{"get": operation("listChanges", "Page through what has changed, deletions too",
			paged(Changes, change), parameter("since", text("A checkpoint or a batch's number; 0 for all rows. Needed on the first page")), cursor, limit)},
	}
}

func (i Interface) proxyOperation() object {
	properties, required := object{proxyCursor: text("The next of the page before")}, []string{}
	for _, p := range i.Parameters {
		if properties[p.Name] = text(p.Description); p.Required {
			required = append(required, p.Name)
		}
	}
	answer := objectOf(object{"rows": listOf(objectOf(object{"row": schemaNamed("Row")}, "row")), "next": text("The cursor of the next page")}, "rows")
	return withBody(operation("callProvider", "Ask the provider's own interface", answer), objectOf(properties, required...))
}
