package rules

import (
	"fmt"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Faults in what an entry refers to.
var (
	ErrUnknown = fault.Define(fault.Invalid, "entry.unknown_reference",
		"%s %q does not exist or is retired", "%s %q 不存在或已停用")
	ErrLinkLevel = fault.Define(fault.Invalid, "entry.link_level",
		"%s is not above this entry: a system links to duties, and data to duties and systems",
		"%s 不是上级目录：系统目录关联职责目录，数据目录关联职责目录和系统目录")
)

// Lookup returns the current record under a key, or nil.
type Lookup func(key string) *ledgerpb.Record

// CheckComplete lists everything that keeps well-formed content from being published: what is
// missing, what contradicts itself, and what refers to nothing.
func CheckComplete(level string, content *ledgerpb.Content, get Lookup) error {
	var c checker
	c.checkComplete(level, content)
	if name := content.Category; name != "" {
		if category := get(ledgerpb.CategoryKey(name)).GetCategory(); category == nil || category.Retired {
			c.add("category", ErrUnknown.New(CategoryNoun, name))
		}
	}
	for i, item := range content.Items {
		if item.CodeList == "" {
			continue
		}
		if list := get(ledgerpb.CodeListKey(item.CodeList)).GetCodeList(); list == nil || list.Retired {
			c.add(fmt.Sprintf("items[%d].code_list", i), ErrUnknown.New(CodeListNoun, item.CodeList))
		}
	}
	c.links(level, content, get)
	return c.err()
}

// CheckLinks refuses links and related codes that name no entry, or one of the wrong level.
func CheckLinks(level string, content *ledgerpb.Content, get Lookup) error {
	var c checker
	c.links(level, content, get)
	return c.err()
}

func (c *checker) links(level string, content *ledgerpb.Content, get Lookup) {
	find := func(code string) *ledgerpb.Entry {
		entry := get(ledgerpb.EntryKey(code)).GetEntry()
		if entry == nil || State(entry) == StateDiscarded {
			c.add("", ErrUnknown.New(EntryNoun, code))
			return nil
		}
		return entry
	}
	each(c, "links", content.Links, MaxLinks, itself, func(code string) {
		if above := find(code); above != nil && Levels.Rank(above.Level) >= Levels.Rank(level) {
			c.add("", ErrLinkLevel.New(code))
		}
	})
	each(c, "related", content.Related, MaxLinks, itself, func(code string) { find(code) })
}
