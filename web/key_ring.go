package web

import (
	"github.com/catalogchain/catalogchain/gateway/keys"
	"github.com/catalogchain/catalogchain/gateway/rotation"
)

// The page on which the node's keys are rotated.
func init() {
	navigate(navItem{Section: sectionAdmin, Order: 70, Label: "ring.title", Icon: "key", Path: "/key-ring", Roles: rotation.Overseers})
	colorTags("ring.state", map[string]string{rotation.Settled: "green", rotation.Rewrapping: "blue", rotation.Rewrapped: "gold", rotation.Destroying: "blue"})
	get("/key-ring", showKeyRing)
	post("/key-ring/rotations", rotateKey, showKeyRing)
	post("/key-ring/destructions", destroyKeys, showKeyRing)
}

func showKeyRing(r *request) error {
	ring, err := r.gw.Rotation.Status(r.ctx, r.who, struct{}{})
	if err != nil {
		return err
	}
	if err := r.fill(rotation.Rotation{Cipher: ring.Cipher, Digest: ring.Digest}); err != nil {
		return err
	}
	return r.render("key_ring/ring", dict("Ring", ring, "Ciphers", keys.Ciphers, "Digests", keys.Digests))
}

func rotateKey(r *request) error {
	var in rotation.Rotation
	if err := r.decode(&in); err != nil {
		return err
	}
	if _, err := r.gw.Rotation.Rotate(r.ctx, r.who, in); err != nil {
		return err
	}
	return r.done("/key-ring", "ring.rotated")
}

func destroyKeys(r *request) error {
	if _, err := r.gw.Rotation.Destroy(r.ctx, r.who, struct{}{}); err != nil {
		return err
	}
	return r.done("/key-ring", "ring.destroy_begun")
}
