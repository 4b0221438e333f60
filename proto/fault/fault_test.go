package fault

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestMessagesCarryPlaceAndLanguage(t *testing.T) {
	e := ErrNotFound.New(Text{"entry", "目录"}, "307/1").At("code")
	if got := e.In("en"); got != `code: entry "307/1" was not found` {
		t.Errorf("English: %s", got)
	}
	if got := e.In("zh-CN"); got != `code: 未找到目录 "307/1"` {
		t.Errorf("Chinese: %s", got)
	}
}

func TestListReportsEveryProblem(t *testing.T) {
	var problems List
	if problems.Err() != nil {
		t.Fatal("an empty list is an error")
	}
	problems.Add(ErrRequired.New().At("name"))
	problems.Add(ErrTooLong.New(5).At("abstract"))
	err := fmt.Errorf("saving: %w", problems.Err())
	if !ErrRequired.Is(err) || !ErrTooLong.Is(err) || ErrChoice.Is(err) || len(From(err).Problems()) != 2 {
		t.Errorf("wrong problems in %v", err)
	}
}

func TestOtherErrorsStayPrivate(t *testing.T) {
	e := From(io.ErrUnexpectedEOF)
	if e.Kind != Internal || e.In("en") != ErrInternal.Format.EN || !errors.Is(e, io.ErrUnexpectedEOF) {
		t.Errorf("got %+v", e)
	}
}

func TestExplainGivesWordsAndTheCode(t *testing.T) {
	for code, want := range map[string]Text{
		"input.too_long": {"longer than … characters (input.too_long)", "长度超过 … 个字符（input.too_long）"},
		"input.choice":   {"… is not one of (input.choice)", "… 不是可选值（input.choice）"},
		"not.defined":    {"not.defined", "not.defined"},
	} {
		if got := Explain(code); got != want {
			t.Errorf("%s: %v", code, got)
		}
	}
}
