package serving

import (
	"fmt"

	"github.com/catalogchain/catalogchain/gateway/matching"
)

func (i Interface) checkPaths() object {
	properties, names := object{}, []string{}
	for _, item := range i.Items {
		properties[item.Name], names = text(item.Description), append(names, item.Name)
	}
	answer := objectOf(withSource(object{"match": object{"type": "boolean"}}), "match", "batch", "set_aside")
	return object{"/" + Check: object{
		"post": withBody(operation("check", "Ask whether a row has all of these values; empty text stands for none", answer), objectOf(properties, names...)),
	}}
}

func intersectionPaths() object {
	post := func(id, summary string, asked, answer object) object {
		return object{"post": withBody(operation(id, summary, answer), asked)}
	}
	token, count := text("What /"+matching.Begin+" gave"), object{"type": "integer", "minimum": 0}
	elements := listOf(text("An element of the suite's group, in Base64"))
	elements["minItems"], elements["maxItems"] = 1, matching.MaxElements
	item := objectOf(object{"name": text("The item"), "type": text("Decides its standard spelling"), "precision": count, "scale": count}, "name", "type")
	tags := text(fmt.Sprintf("In Base64: the first %d bytes of each of the function's outputs, in rising order", len(matching.Tag{})))
	return object{
		"/" + matching.Begin: post("beginIntersection", "Begin an intersection with the data as it is now", objectOf(object{}),
			objectOf(withSource(object{"session": token, "suite": text("Of RFC 9497, in its base mode"), "items": listOf(item)}), "session", "suite", "items")),
		"/" + matching.Fetch: post("fetchSet", "Get the provider's tags, from an offset on, until you have size of them",
			objectOf(object{"session": token, "offset": count}, "session"), objectOf(object{"size": count, "tags": tags}, "size", "tags")),
		"/" + matching.Evaluate: post("evaluate", "Have blinded elements evaluated; each counts as a row",
			objectOf(object{"session": token, "elements": elements}, "session", "elements"), objectOf(object{"elements": elements}, "elements")),
	}
}
