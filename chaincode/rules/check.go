package rules

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/catalogchain/catalogchain/proto/fault"
)

// maxProblems keeps a refusal small however wrong the input is.
const maxProblems = 100

// Faults in single values.
var (
	ErrCitizenID = fault.Define(fault.Invalid, "text.citizen_id",
		"holds a citizen id; text on the chain can never be removed, so leave it out",
		"含有公民身份号码；上链内容无法删除，请去除后再保存")
	ErrMobile = fault.Define(fault.Invalid, "text.mobile",
		"holds a mobile number; text on the chain can never be removed, so put it in the contact fields",
		"含有手机号码；上链内容无法删除，请填入联系方式栏")
	ErrCharacter = fault.Define(fault.Invalid, "text.character",
		"holds a control character or bytes that are not UTF-8", "含有控制字符或非 UTF-8 字节")
	ErrForm = fault.Define(fault.Invalid, "input.form",
		"must have the form %s", "格式应为 %s")
)

var (
	codeForm   = regexp.MustCompile(`^[0-9]{9,15}/[0-9]{6,9}$`)
	digestForm = regexp.MustCompile(`^[a-z0-9-]{2,16}:[0-9a-f]{64}$`)
)

// checker gathers the problems of one input.
type checker struct {
	problems fault.List
	// list and at place the fields being checked within a list, as in "items[2].name".
	list string
	at   int
}

func (c *checker) add(field string, problem *fault.Error) {
	if problem == nil || len(c.problems) >= maxProblems {
		return
	}
	if c.list != "" {
		field = strings.TrimSuffix(fmt.Sprintf("%s[%d].%s", c.list, c.at, field), ".")
	}
	c.problems.Add(problem.At(field))
}

func (c *checker) err() error { return c.problems.Err() }

func (c *checker) need(field string, present bool) {
	if !present {
		c.add(field, fault.ErrRequired.New())
	}
}

// needText takes text that shows nothing, such as a zero-width space, for none.
func (c *checker) needText(field, text string) {
	c.need(field, strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r) }))
}

// text checks free text that is bound for the chain.
func (c *checker) text(field, text string, limit int) {
	if text == "" {
		return
	}
	if len(text) > limit && utf8.RuneCountInString(text) > limit {
		c.add(field, fault.ErrTooLong.New(limit))
		return
	}
	c.add(field, CheckText(text))
}

// CheckText refuses text that must not go on the chain.
func CheckText(text string) *fault.Error {
	count := 0
	for _, r := range text {
		switch {
		case r >= '0' && r <= '9' || r >= '０' && r <= '９':
			count++
		case r == utf8.RuneError || r < 0xa0 && unicode.IsControl(r) && r != '\n' && r != '\t':
			return ErrCharacter.New()
		}
	}
	if count < len("13800000000") {
		return nil
	}
	switch citizenID, mobile := findPersonal(text); {
	case citizenID:
		return ErrCitizenID.New()
	case mobile:
		return ErrMobile.New()
	}
	return nil
}

func (c *checker) choice(field, value string, of Vocabulary) { c.add(field, of.Check(value)) }

func (c *checker) needChoice(field, value string, of Vocabulary) {
	c.need(field, value != "")
	c.choice(field, value, of)
}

// digest checks a digest or a note, either of which may be absent.
func (c *checker) digest(field, value string) {
	if value != "" && !digestForm.MatchString(value) {
		c.add(field, ErrForm.New("sha256:<hex>"))
	}
}

func (c *checker) needDigest(field, value string) {
	c.need(field, value != "")
	c.digest(field, value)
}

func (c *checker) code(field, value string) {
	if !codeForm.MatchString(value) {
		c.add(field, ErrForm.New("310001003/000012"))
	}
}

// each checks the members of a list, after refusing a list that is too long or names one twice.
func each[T any](c *checker, field string, members []T, limit int, name func(T) string, check func(T)) {
	if len(members) > limit {
		c.add(field, fault.ErrTooMany.New(limit))
		return
	}
	seen := make(map[string]bool, len(members))
	c.list = field
	for c.at = range members {
		check(members[c.at])
		if name := name(members[c.at]); name != "" && seen[name] {
			c.add("", fault.ErrRepeated.New(clip(name)))
		} else {
			seen[name] = true
		}
	}
	c.list = ""
}

func itself(text string) string { return text }
