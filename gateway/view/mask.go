package view

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/emmansun/gmsm/sm3"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Faults in a mask.
var (
	ErrMask = fault.Define(fault.Invalid, "mask.unknown",
		"%.40q is not a mask; use one of: %s", "%.40q 不是脱敏方式，可选：%s")
	ErrMaskType = fault.Define(fault.Invalid, "mask.type",
		"the mask %s does not fit this item's type", "脱敏方式 %s 不适用于该信息项的类型")
)

// Masks are the ways to mask an item. The numbers after keep and round can be any.
var Masks = rules.Vocabulary{
	rules.NewTerm("hide", "Hide all", "全部隐藏"),
	rules.NewTerm("name", "Name: 张**", "姓名：张**"),
	rules.NewTerm("id", "Id number: first 3 and last 4", "证件号码：保留前 3 位和后 4 位"),
	rules.NewTerm("phone", "Phone: 138****5678", "电话：138****5678"),
	rules.NewTerm("email", "Email: z***@example.cn", "邮箱：z***@example.cn"),
	rules.NewTerm("address", "Address: to the district", "地址：保留到区县"),
	rules.NewTerm("keep:1,1", "Keep first and last characters", "保留首尾字符"),
	rules.NewTerm("hash", "Pseudonym (HMAC-SHA-256)", "假名化（HMAC-SHA-256）"),
	rules.NewTerm("sm3", "Pseudonym (HMAC-SM3)", "假名化（HMAC-SM3）"),
	rules.NewTerm("year", "Year only", "仅保留年份"),
	rules.NewTerm("month", "Year and month only", "仅保留年月"),
	rules.NewTerm("round:100", "Round down", "向下取整"),
}

// mask gives a value's masked form. What it cannot make sense of, it hides whole.
type mask func(lake.Value) lake.Value

const stars = "******"

var manyStars = strings.Repeat("*", 64)

var maskNumbers = regexp.MustCompile(`^(?:keep:(\d{1,2}),(\d{1,2})|round:([1-9]\d{0,14}))$`)

func compileMask(method string, column lake.Column, secret []byte) (mask, *fault.Error) {
	timed := column.Type == lake.Date || column.Type == lake.DateTime
	numbers := maskNumbers.FindStringSubmatch(method)
	var change func(string) string
	fits := column.Type != lake.Binary
	switch name, _, _ := strings.Cut(method, ":"); {
	case method == "hide": // not even whether there is a value
		return func(lake.Value) lake.Value { return lake.Value{Text: stars} }, nil
	case method == "hash" || method == "sm3":
		algorithm := map[string]func() hash.Hash{"hash": sha256.New, "sm3": sm3.New}[method]
		keyed := newKeyedHash(algorithm, secret, "pseudonym")
		change, fits = func(text string) string { return keyed.of(32, func(b []byte) []byte { return append(b, text...) }) }, true
	case method == "year" || method == "month":
		length := map[string]int{"year": len("2006"), "month": len("2006-01")}[method]
		change, fits = func(text string) string { return text[:length] }, timed
	case textMasks[method] != nil:
		change = textMasks[method]
	case numbers == nil:
		return nil, ErrMask.New(method, strings.Join(Masks.Values(), ", "))
	case name == "keep":
		head, _ := strconv.Atoi(numbers[1]) // the pattern admits only digits
		tail, _ := strconv.Atoi(numbers[2])
		change = func(text string) string { return keep(text, head, tail) }
	default:
		step, _ := new(big.Int).SetString(numbers[3], 10)
		change, fits = func(text string) string { return roundDown(text, step) }, column.Numeric()
	}
	if !fits {
		return nil, ErrMaskType.New(method)
	}
	return func(value lake.Value) lake.Value {
		text := value.Text
		if column.Type != lake.Binary {
			text = strings.TrimSpace(text)
		}
		if text == "" {
			return lake.Value{Null: value.Null}
		}
		if text, ok := column.Standard(text); ok {
			return lake.Value{Text: change(text)}
		}
		return lake.Value{Text: stars}
	}, nil
}

var district = regexp.MustCompile(`^(?:\p{Han}{2,7}?(?:省|自治区))?(?:\p{Han}{2,8}?(?:市|自治州))?(?:\p{Han}{1,4}?[区县旗])?`)

var textMasks = map[string]func(string) string{
	"id":    func(text string) string { return keep(text, 3, 4) },
	"phone": func(text string) string { return keep(text, 3, 4) },
	"name": func(text string) string {
		if _, size := utf8.DecodeRuneInString(text); size < len(text) {
			return text[:size] + "**"
		}
		return "**"
	},
	"email": func(text string) string {
		user, domain, found := strings.Cut(text, "@")
		if _, size := utf8.DecodeRuneInString(user); found && size < len(user) && !strings.ContainsAny(domain, "@ ,;，；") {
			return user[:size] + "***@" + domain
		}
		return stars
	},
	"address": func(text string) string {
		// A residential compound (小区) or a park (园区) ends as a district does.
		if kept := district.FindString(text); !strings.HasSuffix(kept, "小区") && !strings.HasSuffix(kept, "园区") && !strings.HasSuffix(kept, "社区") {
			return kept + stars
		}
		return stars
	},
}

// keep stars out all but the ends of a text. One that would lose less than a third is hidden whole.
func keep(text string, head, tail int) string {
	count := utf8.RuneCountInString(text)
	hidden := count - head - tail
	if hidden*3 < count {
		return stars
	}
	start, end := 0, len(text)
	for range head {
		_, size := utf8.DecodeRuneInString(text[start:])
		start += size
	}
	for range tail {
		_, size := utf8.DecodeLastRuneInString(text[:end])
		end -= size
	}
	return text[:start] + manyStars[:min(hidden, len(manyStars))] + text[end:]
}

func roundDown(standard string, step *big.Int) string {
	number, ok := new(big.Rat).SetString(standard)
	if !ok {
		return stars
	}
	steps := new(big.Int).Div(number.Num(), new(big.Int).Mul(number.Denom(), step))
	return steps.Mul(steps, step).String()
}

// keyedHash is an HMAC for concurrent use.
type keyedHash struct{ pool sync.Pool }

type hasher struct {
	hash.Hash
	purpose string
	buffer  []byte
}

func newKeyedHash(algorithm func() hash.Hash, secret []byte, purpose string) *keyedHash {
	k := new(keyedHash)
	k.pool.New = func() any { return &hasher{Hash: hmac.New(algorithm, secret), purpose: purpose + "\x00"} }
	return k
}

// of gives, in hex, the first bytes of the hash of what message appends.
func (k *keyedHash) of(size int, message func([]byte) []byte) string {
	h := k.pool.Get().(*hasher)
	defer k.pool.Put(h)
	h.buffer = message(append(h.buffer[:0], h.purpose...))
	h.Reset()
	h.Write(h.buffer)
	h.buffer = h.Sum(h.buffer[:0])
	h.buffer = hex.AppendEncode(h.buffer, h.buffer[:size])
	return string(h.buffer[h.Size():])
}

var usualMasks = []struct {
	mask  string
	names *regexp.Regexp
}{
	{"id", regexp.MustCompile(`身份证|身份号|证件号|证号|卡号|账号`)},
	{"phone", regexp.MustCompile(`电话|手机|联系方式`)},
	{"email", regexp.MustCompile(`邮箱|电子邮件`)},
	{"address", regexp.MustCompile(`地址|住址|住所`)},
	{"name", regexp.MustCompile(`姓名$|代表人$|联系人$|负责人$`)},
}

// MaskUnder is the published mask for an item, if that fits its type, and otherwise DefaultMask.
func MaskUnder(norms rules.Norms, item *ledgerpb.Item) string {
	if method := norms.Mask(item.Name); method != "" {
		if _, problem := compileMask(method, Shape(item), nil); problem == nil {
			return method
		}
	}
	return DefaultMask(item)
}

// MaskFor is the mask of an item that leaves masked under terms. Where a policy demands the mask,
// whoever is under it may only choose one that shows nothing: round:1 would show all.
func MaskFor(terms *ledgerpb.Terms, norms rules.Norms, live *ledgerpb.Content, item *ledgerpb.Item) string {
	method := rules.MaskRule(terms, item.Name)
	if method == "" || method == rules.Unmasked {
		method = MaskUnder(norms, item)
	}
	for _, binding := range []rules.Norms{{norms[0]}, norms} {
		if binding.ItemPolicy(live, item).Mask && method != MaskUnder(binding, item) && method != "hash" && method != "sm3" {
			return "hide"
		}
	}
	return method
}

// CheckMask refuses what is no mask for any type.
func CheckMask(method string) *fault.Error {
	if _, problem := compileMask(method, lake.Column{Type: lake.Text}, nil); problem != nil && ErrMask.Is(problem) {
		return problem
	}
	return nil
}

// DefaultMask is the customary mask for an item of this name and type, and otherwise hides it.
func DefaultMask(item *ledgerpb.Item) string {
	switch shape := Shape(item); {
	case shape.Type == lake.Date && strings.Contains(item.Name, "出生"):
		return "year"
	case shape.Type != lake.Text:
		return "hide"
	}
	for _, usual := range usualMasks {
		if usual.names.MatchString(item.Name) {
			return usual.mask
		}
	}
	return "hide"
}
