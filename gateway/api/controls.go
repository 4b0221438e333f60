package api

import (
	"github.com/danielgtaylor/huma/v2"
)

// RegisterErasures adds the operations of lawful erasure.
func (a *API) RegisterErasures(h huma.API) {
	h = area(h, "Erasures")
	op(h, "GET /erasures", "List erasures", query(a.Erasures.List))
	op(h, "POST /erasures", "Ask for rows to be erased", quoting(withoutSubjects, body(a.Erasures.Request)), created)
	op(h, "GET /erasures/{id}", "Get an erasure", byID(a.Erasures.Get))
	op(h, "POST /erasures/{id}/steps", "Take a step on an erasure", quoting(withoutSubjects, byIDAndBody(a.Erasures.Step)))
	op(h, "PUT /tasks/{id}/retention", "Switch the clean-up of a task's front machine", byIDAndBody(a.Collection.SetRetention))
}

// RegisterKeyRing adds the operations on the node's own keys.
func (a *API) RegisterKeyRing(h huma.API) {
	h = area(h, "Key ring")
	op(h, "GET /key-ring", "Get the state of the node's keys", query(a.Rotation.Status))
	op(h, "POST /key-ring/rotations", "Rotate the node's key", body(a.Rotation.Rotate))
	op(h, "POST /key-ring/destructions", "Destroy the node's earlier keys", query(a.Rotation.Destroy))
}
