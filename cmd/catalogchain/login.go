package main

import (
	"cmp"
	"net/url"
	"path"

	"github.com/spf13/cobra"

	"github.com/catalogchain/catalogchain/gateway/accounts"
	"github.com/catalogchain/catalogchain/gateway/client"
	"github.com/catalogchain/catalogchain/proto/fault"
)

func init() {
	login := enrolling(tokenFlags(remote(root, "login USERNAME", "Give a password and a code, and print an API token", logIn)))
	login.Example = "  export CATALOGCHAIN_TOKEN=$(catalogchain login admin)"

	remote(root, "whoami", "Show the account that the token belongs to", func(c *call) error {
		return c.show("GET", "/me", nil, accountDetails...)
	})

	accept := enrolling(remote(group("account", ""), "accept LINK", "Choose a password and set up an authenticator through a one-time link", acceptLink))
	accept.Flags().String("username", "", "the username, if the link makes an administrator")
	accept.Flags().String("name", "", "the name to show, if the link makes an administrator")

	remote(group("account", ""), "password", "Change your own password", func(c *call) (err error) {
		var change accounts.PasswordChange
		prompt := newPrompt(c)
		if change.Confirmation, _, err = prompt.confirmation(); err != nil {
			return err
		}
		if change.Password, err = prompt.newPassword(); err != nil {
			return err
		}
		return c.show("POST", "/me/password", change)
	})
	remote(group("account", ""), "disconnect", "End single sign-on for your own account", func(c *call) error {
		return c.show("DELETE", "/me/sso", nil)
	})

	token := group("token", "Make, list and revoke API tokens")
	tokenFlags(remote(token, "create", "Print a new token, which neither exceeds nor outlasts the present one", func(c *call) error {
		// The secret is printed alone, so that a shell can capture it.
		return answer(c, "POST", "/tokens", c.fields("label", "days", "scopes"), func(t accounts.Token) { c.say("%s", t.Secret) })
	}))
	paged(remote(token, "list", "List tokens", func(c *call) error {
		return c.list(c.path(c.tokensPath()), "id", "label", "scopes", "created=created_at", "used=used_at", "expires=expires_at")
	})).Flags().String("account", "", "as an administrator or auditor, list this account's")
	remote(token, "revoke ID", "End a token at once", func(c *call) error {
		return c.show("DELETE", c.path(c.tokensPath()+"/{}"), nil)
	}).Flags().String("account", "", "as an administrator, revoke one of this account's")
}

// logIn asks for whatever more the server says that the sign-in needs.
func logIn(c *call) error {
	prompt, body := newPrompt(c), c.fields("label", "days", "scopes")
	password, err := prompt.password("Password")
	body["username"], body["password"] = c.args[0], password
	for err == nil {
		err = answer(c, "POST", "/login", body, func(entry accounts.Entry) {
			c.giveRecoveryCodes(entry.RecoveryCodes)
			c.say("%s", entry.Secret)
		})
		asks := func(refusal *fault.Definition, field string) bool {
			return client.HasCode(err, refusal.Code) && body[field] == nil
		}
		switch {
		case asks(accounts.ErrCodeRequired, "code"):
			body["code"], err = prompt.password(codeLabel)
		case asks(accounts.ErrLocked, "code"):
			c.PrintErrln(err)
			code, unread := prompt.password("Recovery code")
			if unread != nil || code == "" {
				return err
			}
			body["code"], err = code, nil
		case asks(accounts.ErrFactorRequired, "key"):
			var in accounts.Enrolment
			in, err = prompt.enrolment(c.args[0])
			body["key"], body["key_code"] = in.Key, in.KeyCode
		case asks(accounts.ErrPasswordExpired, "new_password"):
			c.PrintErrln(err)
			body["new_password"], err = prompt.newPassword()
		default:
			return err
		}
	}
	return err
}

func acceptLink(c *call) (err error) {
	prompt, in := newPrompt(c), accounts.Acceptance{Secret: path.Base(c.args[0]), Username: c.flag("username"), Name: c.flag("name")}
	if in.Password, err = prompt.newPassword(); err != nil {
		return err
	}
	accept := func() error {
		return answer(c, "POST", "/links/accept", in, func(made accounts.Accepted) {
			c.giveRecoveryCodes(made.RecoveryCodes)
			if c.say("%s (%s) is %s.", made.Username, made.Role, made.State); made.Check != "" {
				c.say("Give a security administrator the check code %s.", made.Check)
			}
		})
	}
	if err := accept(); !client.HasCode(err, accounts.ErrFactorRequired.Code) {
		return err
	}
	if in.Enrolment, err = prompt.enrolment(cmp.Or(in.Username, "account")); err != nil {
		return err
	}
	return accept()
}

func tokenFlags(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().String("label", "", "what the token is for")
	cmd.Flags().Int("days", accounts.DefaultTokenDays, "how long the token lasts")
	cmd.Flags().StringSlice("scopes", nil, "any of read, write, data, account and metrics (default: all)")
	return cmd
}

func (c *call) tokensPath() string {
	if account := c.flag("account"); account != "" {
		return "/accounts/" + url.PathEscape(account) + "/tokens"
	}
	return "/tokens"
}
