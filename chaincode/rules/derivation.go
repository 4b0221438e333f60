package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// SourceDerived is the source of the task that refreshes a thematic entry.
const SourceDerived = "derived"

// Limits on a thematic entry. Its depth is the longest chain of thematic entries that ends in it.
const (
	MaxSources = 8
	MaxDepth   = 4
)

// The functions that make one value of a group's.
const (
	Count         = "count"
	CountDistinct = "count_distinct"
	Sum           = "sum"
	Average       = "avg"
	Least         = "min"
	Greatest      = "max"
)

// Functions names them for people.
var Functions = Vocabulary{
	NewTerm(Count, "Count", "计数"),
	NewTerm(CountDistinct, "Count of distinct values", "去重计数"),
	NewTerm(Sum, "Sum", "求和"),
	NewTerm(Average, "Average", "平均值"),
	NewTerm(Least, "Least", "最小值"),
	NewTerm(Greatest, "Greatest", "最大值"),
}

// Faults in a derivation.
var (
	ErrLayerFixed = fault.Define(fault.Conflict, "thematic.layer",
		"an entry is either collected or derived from others, and stays so", "目录的数据或来自归集，或由其他目录派生，二者不能互换")
	ErrSourceStopped = fault.Define(fault.Forbidden, "thematic.source",
		"the thematic entry cannot use its source %s: %s", "主题目录无法使用其来源 %s：%s")
	ErrNoGrant = fault.Define(fault.Forbidden, "thematic.no_grant",
		"the agency has no grant on it for production use", "本部门没有该目录用于生产环境的共享授权")
	ErrNoConsent = fault.Define(fault.Forbidden, "thematic.no_consent",
		"under the grant %s, the provider does not consent to thematic entries, which pass its data on to third parties",
		"共享授权 %s 未经提供方同意用于主题目录并向第三方提供")
	ErrNotGranted = fault.Define(fault.Forbidden, "thematic.not_granted",
		"the item %q does not exist or is not granted", "信息项 %q 不存在或未获授权")
	ErrDepth = fault.Define(fault.Invalid, "thematic.depth",
		"thematic entries may build on each other %d deep, and never in a circle", "主题目录最多嵌套 %d 层，且不能循环引用")
	ErrKeeps = fault.Define(fault.Invalid, "thematic.looser",
		"%q must be at least as restricted as its source: %s", "%q 的限制不得宽于其来源：%s")
	ErrMaskChanged = fault.Define(fault.Conflict, "thematic.mask",
		"the grant now masks %q differently; save the definition again and have it published", "授权对 %q 的脱敏方式已变更，请重新保存定义并提交发布")
)

func (c *checker) draftDerivation(level string, content *ledgerpb.Content) {
	d := content.Derivation
	if d == nil {
		return
	}
	c.needDigest("derivation.definition", d.Definition)
	c.need("derivation.sources", level == LevelData && len(d.Sources) > 0)
	c.need("derivation.items", len(d.Items) == len(content.Items))
	each(c, "derivation.sources", d.Sources, MaxSources, func(*ledgerpb.Source) string { return "" }, func(source *ledgerpb.Source) {
		c.code("entry", source.GetEntry())
		c.text("grant", source.GetGrant(), MaxTag)
		c.need("conditions", len(source.GetConditions()) <= MaxItems)
		for _, name := range source.GetConditions() {
			c.text("conditions", name, MaxItemName)
		}
	})
	each(c, "derivation.items", d.Items, MaxItems, func(*ledgerpb.Descent) string { return "" }, func(descent *ledgerpb.Descent) {
		c.choice("function", descent.GetFunction(), Functions)
		c.need("source", int(descent.GetSource()) < len(d.Sources))
		c.need("item", descent.GetItem() != "" || descent.GetFunction() == Count)
		c.text("item", descent.GetItem(), MaxItemName)
		c.text("mask", descent.GetMask(), MaxTag)
	})
}

// Counts reports whether a function's result carries none of the values that it is given.
func Counts(function string) bool { return function == Count || function == CountDistinct }

// Used names the items of one source that a derivation reads.
func Used(d *ledgerpb.Derivation, source int) []string {
	names := slices.Clone(d.Sources[source].Conditions)
	for _, descent := range d.Items {
		if int(descent.Source) == source && descent.Item != "" {
			names = append(names, descent.Item)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// ItemNamed returns an item of a content, or nil.
func ItemNamed(content *ledgerpb.Content, name string) *ledgerpb.Item {
	if at := slices.IndexFunc(content.GetItems(), func(item *ledgerpb.Item) bool { return item.Name == name }); at >= 0 {
		return content.Items[at]
	}
	return nil
}

// Inherit raises a thematic entry's restrictions, and those of its items, to the least that one of
// its sources allows. Items that only choose, join or count rows still bind the entry as a whole.
func Inherit(content *ledgerpb.Content, source int, from *ledgerpb.Content) {
	restrictions(content, source, from, func(_, _ string, of Vocabulary, value *string, least string) {
		if of.Rank(*value) < of.Rank(least) {
			*value = least
		}
	})
}

// restrictions visits each field of a content that a source sets a floor for.
func restrictions(content *ledgerpb.Content, source int, from *ledgerpb.Content, visit func(field, name string, of Vocabulary, value *string, least string)) {
	// A grade above that of every item comes from the data's scale or nature, which a selection may keep.
	if Grades.Rank(from.Grade) > Grades.Rank(HighestGrade(from.Items)) {
		visit("grade", content.Name, Grades, &content.Grade, from.Grade)
	}
	visit("sharing", content.Name, Sharing, &content.Sharing, from.Sharing)
	visit("opening", content.Name, Opening, &content.Opening, from.Opening)
	for _, name := range Used(content.Derivation, source) {
		origin := ItemNamed(from, name)
		visit("grade", content.Name, Grades, &content.Grade, cmp.Or(origin.GetGrade(), from.Grade))
		visit("sharing", content.Name, Sharing, &content.Sharing, origin.GetSharing())
		visit("opening", content.Name, Opening, &content.Opening, origin.GetOpening())
	}
	for i, descent := range content.Derivation.Items {
		if int(descent.Source) != source || Counts(descent.Function) {
			continue
		}
		item, origin := content.Items[i], ItemNamed(from, descent.Item)
		// Data with an ungraded item is stored encrypted, so such an item stays ungraded.
		if item.Grade != "" || origin.GetGrade() != "" {
			visit(fmt.Sprintf("items[%d].grade", i), item.Name, Grades, &item.Grade, cmp.Or(origin.GetGrade(), HigherGrade(from.Grade, "general-3")))
		}
		visit(fmt.Sprintf("items[%d].personal", i), item.Name, Personal, &item.Personal, origin.GetPersonal())
	}
}

// CheckDerivable refuses a content of an entry that may not be derived from its sources now: a grant
// has ended or covers less, a source is offline or barred, or the content is less restricted than they are.
func CheckDerivable(entry *ledgerpb.Entry, content *ledgerpb.Content, get Lookup, now int64) error {
	return (&ancestry{get: get, now: now, top: entry.Code}).derivable(entry, content, 1)
}

// ancestry walks up from a thematic entry.
type ancestry struct {
	get  Lookup
	now  int64
	top  string
	seen []string // what has passed, so that a shared ancestor is not walked again and again
}

func (a *ancestry) first(name ...any) bool {
	key := fmt.Sprintln(name...)
	known := slices.Contains(a.seen, key)
	if !known {
		a.seen = append(a.seen, key)
	}
	return !known
}

func (a *ancestry) content(code string, version uint32) *ledgerpb.Content {
	return a.get(ledgerpb.VersionKey(code, version)).GetVersion().GetContent()
}

func stopped(source string, cause error) *fault.Error {
	return ErrSourceStopped.New(source, fault.From(cause).Text)
}

func (a *ancestry) derivable(entry *ledgerpb.Entry, content *ledgerpb.Content, depth int) error {
	if content.GetDerivation() == nil || !a.first(entry.Code, depth) {
		return nil
	}
	var c checker
	for i, source := range content.Derivation.Sources {
		if depth > MaxDepth || source.Entry == a.top {
			return ErrDepth.New(MaxDepth)
		}
		origin := a.get(ledgerpb.EntryKey(source.Entry)).GetEntry()
		from := a.content(source.Entry, origin.GetLive().GetNumber())
		if from == nil {
			return stopped(source.Entry, ErrNotLive.New(source.Entry))
		}
		if err := a.usable(entry, content.Derivation, i, origin, from); err != nil {
			return stopped(source.Entry, err)
		}
		if err := a.derivable(origin, from, depth+1); ErrDepth.Is(err) {
			return err
		} else if err != nil {
			return stopped(source.Entry, err)
		}
		restrictions(content, i, from, func(field, name string, of Vocabulary, value *string, least string) {
			if of.Rank(*value) < of.Rank(least) && !slices.ContainsFunc(c.problems, func(p *fault.Error) bool { return p.Field == field }) {
				c.add(field, ErrKeeps.New(name, of.Label(least)))
			}
		})
	}
	return c.err()
}

// usable refuses a source whose items the entry's agency may not read as the derivation says.
func (a *ancestry) usable(entry *ledgerpb.Entry, d *ledgerpb.Derivation, source int, origin *ledgerpb.Entry, from *ledgerpb.Content) error {
	if err := CheckLive(origin); err != nil {
		return err
	}
	negative := a.get(ledgerpb.NegativeKey(origin.Code)).GetNegative()
	var grant *ledgerpb.Grant
	if id := d.Sources[source].Grant; id != "" || origin.Agency != entry.Agency || origin.Node != entry.Node {
		grant = a.get(ledgerpb.GrantKey(id)).GetGrant()
		if grant.GetEntry() != origin.Code || grant.Consumer != entry.Agency || grant.Terms.GetEnvironment() == Development || !GivesRows(grant.Mode) {
			return ErrNoGrant.New()
		} else if origin.Node != entry.Node && !Copied(grant.Mode) {
			return ErrNotCopied.New(id)
		}
		if err := CheckDeliverable(grant, origin, from, negative, a.now); err != nil {
			return err
		} else if err := NormsOf(origin.Node, a.get).CheckGrant(grant, from); err != nil {
			return err
		} else if !grant.Terms.GetOnward() { // State Council Order 809, article 25
			return ErrNoConsent.New(id)
		}
	}
	bar := negative.GetListed()
	if bar != nil && len(bar.Items) == 0 {
		return ErrBarred.New(from.Name, bar.Basis)
	}
	for _, name := range Used(d, source) {
		if !HasItem(from, name) || grant != nil && !slices.Contains(grant.Items, name) {
			return ErrNotGranted.New(name)
		} else if slices.Contains(bar.GetItems(), name) {
			return ErrBarred.New(name, bar.Basis)
		}
	}
	for _, descent := range d.Items {
		if grant == nil || int(descent.Source) != source || descent.Item == "" || !Masked(grant.Terms, from, ItemNamed(from, descent.Item)) {
			continue
		}
		if descent.Mask == "" || descent.Mask != cmp.Or(MaskRule(grant.Terms, descent.Item), descent.Mask) {
			return ErrMaskChanged.New(descent.Item)
		}
	}
	return nil
}

// checkPublishable adds to CheckPublishable what a thematic entry owes its sources.
func (t *transaction) checkPublishable(entry *ledgerpb.Entry) error {
	if err := CheckPublishable(entry, t.get); err != nil {
		return err
	}
	proposed := t.content(entry.Code, Proposed(entry))
	if entry.Live != nil && (t.content(entry.Code, entry.Live).Derivation == nil) != (proposed.Derivation == nil) {
		return ErrLayerFixed.New()
	}
	return CheckDerivable(entry, proposed, t.get, t.Time)
}

func (t *transaction) thematic(code string) bool {
	return (&ancestry{get: t.get}).live(code).GetDerivation() != nil
}
