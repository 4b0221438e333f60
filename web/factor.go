package web

import (
	"cmp"
	"fmt"
	"image/color"
	"strings"

	"github.com/boombuler/barcode/qr"

	"github.com/catalogchain/catalogchain/gateway/accounts"
)

// The page on which users look after their authenticator and recovery codes.
func init() {
	get("/account/factor", showFactor)
	post("/account/factor", setFactor, showFactor)
	post("/account/factor/recovery", renewRecoveryCodes, showFactor)
	post("/account/factor/remove", removeFactor, showFactor)
}

// enrolment is a new key, as text and as the path of a QR code that is Size modules wide.
type enrolment struct {
	Key, Grouped, Path string
	Size               int
}

// enrolment keeps the key of a refused form, which may have been scanned already. It never takes one
// from the address, where whoever passed a link on could have put it.
func (r *request) enrolment(username string) (enrolment, error) {
	const margin = 4
	key := fmt.Sprintf("%.64s", cmp.Or(r.value("key"), accounts.NewKey()))
	code, err := qr.Encode(accounts.KeyAddress(key, fmt.Sprintf("%.64s", username), r.PublicURL), qr.M, qr.Auto)
	if err != nil {
		return enrolment{}, err
	}
	var path strings.Builder
	size := code.Bounds().Dx()
	for y := range size {
		for x := range size {
			if code.At(x, y) == color.Black {
				fmt.Fprintf(&path, "M%d %dh1v1h-1z", x+margin, y+margin)
			}
		}
	}
	return enrolment{key, accounts.InGroups(key, " "), path.String(), size + 2*margin}, nil
}

func (r *request) enrolled() accounts.Enrolment {
	return accounts.Enrolment{Key: r.value("key"), KeyCode: r.value("key_code")}
}

func (r *request) confirmation() accounts.Confirmation {
	return accounts.Confirmation{Current: r.form.Get("current"), Code: r.value("code")}
}

func showFactor(r *request) error { return renderFactor(r, nil) }

// renderFactor shows new recovery codes in the answer to their form, since they are kept nowhere.
func renderFactor(r *request, codes []string) error {
	account, err := r.gw.Accounts.Get(r.ctx, r.who, r.who.Account)
	if err != nil {
		return err
	}
	if codes != nil {
		r.form.Del("key")
	}
	next, err := r.enrolment(account.Username)
	if err != nil {
		return err
	}
	return r.render("account/factor", dict("Account", account, "Enrolment", next, "Codes", codes, "SSO", r.gw.Accounts.SSO.Issuer != ""))
}

func setFactor(r *request) error {
	made, err := r.gw.Accounts.SetFactor(r.ctx, r.who, accounts.FactorChange{Confirmation: r.confirmation(), Enrolment: r.enrolled()})
	if err != nil {
		return err
	}
	return renderFactor(r, made.Codes)
}

func renewRecoveryCodes(r *request) error {
	made, err := r.gw.Accounts.RenewRecoveryCodes(r.ctx, r.who, r.confirmation())
	if err != nil {
		return err
	}
	return renderFactor(r, made.Codes)
}

func removeFactor(r *request) error {
	if err := r.gw.Accounts.RemoveFactor(r.ctx, r.who, r.confirmation()); err != nil {
		return err
	}
	return r.done("/account/factor", "factor.removed")
}
