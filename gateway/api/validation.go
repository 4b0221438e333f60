package api

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/validation"
	"github.com/go-json-experiment/json"

	"github.com/catalogchain/catalogchain/proto/fault"
)

// maxProblems is how many of a request's problems with its shape are reported.
const maxProblems = 100

var (
	errJSON = fault.Define(fault.Malformed, "request.json",
		"the body is not JSON in UTF-8: %s", "请求体不是 UTF-8 编码的 JSON：%s")
	errBodyCut = fault.Define(fault.Malformed, "request.incomplete",
		"the body stopped arriving before its end", "请求体未能完整接收")
	errBodySize = fault.Define(fault.TooLarge, "request.too_large",
		"the body is larger than %d bytes", "请求体超过 %d 字节")
	errMediaType = fault.Define(http.StatusUnsupportedMediaType, "request.media_type",
		"send the body as %s", "请求体的类型应为 %s")
	errUnknownField = fault.Define(fault.Invalid, "input.unknown",
		"there is no such field or parameter", "没有此字段或参数")
	errType = fault.Define(fault.Invalid, "input.type",
		"the value must be %s", "值应为%s")
	errValue = fault.Define(fault.Invalid, "input.value",
		"the value is not allowed: %s", "值不符合要求：%s")
)

// expectations puts the start of each of huma's messages about a value into both languages.
var expectations = map[string]fault.Text{
	validation.MsgExpectedBoolean:         {EN: "true or false", ZH: " true 或 false"},
	validation.MsgExpectedInteger:         {EN: "a whole number", ZH: "整数"},
	validation.MsgExpectedNumber:          {EN: "a number", ZH: "数字"},
	validation.MsgExpectedString:          {EN: "a string", ZH: "字符串"},
	validation.MsgExpectedArray:           {EN: "an array", ZH: "数组"},
	validation.MsgExpectedObject:          {EN: "an object", ZH: "对象"},
	validation.MsgExpectedRFC3339Date:     {EN: "a date such as 2027-01-31", ZH: "日期，如 2027-01-31"},
	validation.MsgExpectedRFC3339DateTime: {EN: "a time such as 2027-01-31T09:00:00+08:00", ZH: "时间，如 2027-01-31T09:00:00+08:00"},
}

// Parameters are parsed apart from bodies, with other words for the same mistakes.
var parameterMessages = map[string]string{
	"invalid boolean":   validation.MsgExpectedBoolean,
	"invalid integer":   validation.MsgExpectedInteger,
	"invalid float":     validation.MsgExpectedNumber,
	"invalid date/time": validation.MsgExpectedRFC3339DateTime,
}

var (
	// unfitNumber is the decoder's refusal of a number that the schema allowed, such as 1e99.
	unfitNumber = regexp.MustCompile(`unmarshal JSON number \S+ into Go \S+ within "/([^"]*)"`)
	listIndex   = regexp.MustCompile(`/(\d+)`)
)

// huma has only these two variables for changing the shape of its own errors.
func init() {
	huma.NewError = func(status int, message string, _ ...error) huma.StatusError {
		return &failure{&Problem{Code: fault.ErrInternal.Code, Message: message}, status}
	}
	huma.NewErrorWithContext = func(h huma.Context, status int, message string, causes ...error) huma.StatusError {
		return fail(h.Context(), translate(h.Operation(), status, message, causes))
	}
}

// translate turns huma's refusal of a request into a fault.
func translate(op *huma.Operation, status int, message string, causes []error) error {
	switch status {
	case http.StatusRequestEntityTooLarge:
		return errBodySize.New(op.MaxBodyBytes)
	case http.StatusUnsupportedMediaType:
		return errMediaType.New("application/json").At("Content-Type")
	case http.StatusRequestTimeout, http.StatusInternalServerError: // handlers' errors never come here
		return errBodyCut.New()
	}
	var problems fault.List
	for _, cause := range causes[:min(len(causes), maxProblems)] {
		detail, ok := errors.AsType[*huma.ErrorDetail](cause)
		switch {
		case !ok:
			problems.Add(fault.From(cause))
		case status == http.StatusBadRequest && detail.Location == "body":
			return errJSON.New(detail.Message)
		default:
			problems.Add(translateDetail(detail))
		}
	}
	if len(problems) == 0 {
		return errJSON.New(message)
	}
	return problems.Err()
}

// fieldOf names a place as the use cases do: "query.limit" is "limit", and
// "body.content.items[2].name" is "items[2].name".
func fieldOf(location string) string {
	field := strings.TrimPrefix(location[max(0, strings.IndexAny(location, ".[")):], ".")
	return strings.TrimPrefix(field, "content.")
}

func translateDetail(detail *huma.ErrorDetail) *fault.Error {
	field, message := fieldOf(detail.Location), detail.Message
	for start, same := range parameterMessages {
		if strings.HasPrefix(message, start) {
			message = same
		}
	}
	var (
		limit int
		word  string
	)
	is := func(format string, into any) bool {
		_, err := fmt.Sscanf(message, format, into)
		return err == nil
	}
	if expected, ok := expectations[message]; ok {
		return errType.New(expected).At(field)
	}
	if choices, ok := strings.CutPrefix(message, "expected value to be one of "); ok {
		return fault.ErrChoice.New(fmt.Sprintf("%.64v", detail.Value), strings.Trim(choices, `"`)).At(field)
	}
	if found := unfitNumber.FindStringSubmatch(message); found != nil {
		return errType.New(fault.Text{EN: "a smaller whole number, in digits only", ZH: "更小的整数，且只用数字书写"}).
			At(fieldOf("body." + strings.ReplaceAll(listIndex.ReplaceAllString(found[1], "[$1]"), "/", ".")))
	}
	switch {
	case message == validation.MsgUnexpectedProperty, message == "unknown query parameter":
		return errUnknownField.New().At(field)
	case is(validation.MsgExpectedRequiredProperty, &word):
		return fault.ErrRequired.New().At(strings.TrimPrefix(field+"."+word, "body."))
	case strings.HasSuffix(message, "parameter is missing"):
		return fault.ErrRequired.New().At(field)
	case is(validation.MsgExpectedMaxLength, &limit):
		return fault.ErrTooLong.New(limit).At(field)
	case is(validation.MsgExpectedMaxItems, &limit):
		return fault.ErrTooMany.New(limit).At(field)
	case is(validation.MsgExpectedMinimumNumber, &word):
		return errType.New(fault.Text{EN: word + " or more", ZH: "不小于 " + word + " 的数"}).At(field)
	case is(validation.MsgExpectedMaximumNumber, &word):
		return errType.New(fault.Text{EN: word + " or less", ZH: "不大于 " + word + " 的数"}).At(field)
	}
	return errValue.New(message).At(field)
}

// unmarshal uses the successor to encoding/json, which is faster and refuses what that one mends in
// silence, such as a name given twice.
func unmarshal(data []byte, into any) error {
	if !utf8.Valid(data) {
		return errors.New("it is in another encoding, such as GBK")
	}
	return json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), into)
}
