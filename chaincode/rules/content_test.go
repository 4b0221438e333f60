package rules_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/width"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/fault"
	pb "github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// citizenID works out the check character by ISO 7064 MOD 11-2, not from the table of weights.
func citizenID(r *rand.Rand) string {
	id := fmt.Sprintf("3101%02d%d%02d%02d%03d", r.IntN(20), 1930+r.IntN(95), 1+r.IntN(12), 1+r.IntN(28), r.IntN(1000))
	sum := 0
	for _, digit := range id {
		sum = (sum + int(digit-'0')) * 2 % 11
	}
	return id + string("0123456789X"[(12-sum)%11])
}

func TestPersonalNumbersAreFoundHoweverTheyAreTyped(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	around := []string{"", "联系人", "tel:", " ", "第3条，", "（", "2024 "}
	for range 2000 {
		id, mobile := citizenID(r), fmt.Sprintf("1%d%09d", 3+r.IntN(7), r.IntN(1e9))
		before, after := around[r.IntN(len(around))], []string{"", "。", " 号", "）", "\n7"}[r.IntN(5)]
		for _, text := range []string{id, strings.ToLower(id), width.Widen.String(id), id[:6] + " " + id[6:14] + " " + id[14:]} {
			if problem := rules.CheckText(before + text + after); problem == nil || problem.Code != rules.ErrCitizenID.Code {
				t.Fatalf("%q: %v", before+text+after, problem)
			}
		}
		for _, text := range []string{
			mobile, "+86" + mobile, "+86 " + mobile, width.Widen.String(mobile), mobile[:3] + "-" + mobile[3:7] + "-" + mobile[7:],
			mobile[:3] + " " + mobile[3:], mobile[:3] + "\u00a0" + mobile[3:7] + "—" + mobile[7:],
		} {
			if problem := rules.CheckText(before + text + after); problem == nil || problem.Code != rules.ErrMobile.Code {
				t.Fatalf("%q: %v", before+text+after, problem)
			}
		}
		if wrong := id[:17] + string("123456789X0"[strings.IndexByte("0123456789X", id[17])]); rules.CheckText(wrong) != nil {
			t.Fatalf("%s has a wrong check character, yet was refused", wrong)
		}
	}
	for _, text := range []string{"021-12345678", "130102001000", "2024-01-01 至 2024-12-31", "1700000000000", "沪府发〔2019〕21号，第13条 1380 项"} {
		if problem := rules.CheckText(text); problem != nil {
			t.Errorf("%q: %v", text, problem)
		}
	}
}

// A text field that is added without a check would carry anything onto the chain.
func TestNoFieldOfAnEntryTakesAMobileNumber(t *testing.T) {
	const text = "电话13812345678"
	for _, part := range []func(*pb.Content) proto.Message{
		func(c *pb.Content) proto.Message { return c },
		func(c *pb.Content) proto.Message { return c.Items[0] },
	} {
		fields := part(content("a")).ProtoReflect().Descriptor().Fields()
		for i := range fields.Len() {
			field, c := fields.Get(i), content("a")
			if field.Kind() != protoreflect.StringKind {
				continue
			} else if field.IsList() {
				part(c).ProtoReflect().Mutable(field).List().Append(protoreflect.ValueOfString(text))
			} else {
				part(c).ProtoReflect().Set(field, protoreflect.ValueOfString(text))
			}
			if err := rules.CheckDraft(rules.LevelData, c); err == nil || !strings.Contains(fault.From(err).Field, string(field.Name())) {
				t.Errorf("%s: %v", field.FullName(), err)
			}
		}
	}
}

func TestEveryGapAndContradictionIsListedAtOnce(t *testing.T) {
	c := content("a", "b", "c")
	c.Abstract, c.Category, c.Sharing, c.PrivacyAssessed, c.Links = "", "未知", rules.ShareOnCondition, false, []string{"310001001/000009"}
	c.Items[0].Personal, c.Items[0].Grade = rules.PersonalSensitive, rules.GradeGeneral2
	c.Items[1].Type, c.Items[1].Length, c.Items[1].Sharing = "number", 39, rules.ShareFreely
	c.Items[2].Type, c.Items[2].CodeList = "", "性别"
	var fields []string
	for _, problem := range fault.From(rules.CheckComplete(rules.LevelData, c, newChain(t).get)).Problems() {
		fields = append(fields, problem.Field)
	}
	want := strings.Fields("abstract sharing_conditions privacy_assessed grade items[0].grade items[1].length items[1].sharing " +
		"items[2].type category items[2].code_list links[0]")
	if !slices.Equal(fields, want) {
		t.Fatalf("problems at %v, want %v", fields, want)
	}
}

func TestCreditCodeCheckCharacter(t *testing.T) {
	const stem = "91310000MA1FL0000" // the weighted sum is worked out below
	sum := 0
	for i, weight := range []int{1, 3, 9, 27, 19, 26, 16, 17, 20, 29, 25, 13, 8, 24, 10, 30, 28} {
		sum += weight * strings.IndexByte("0123456789ABCDEFGHJKLMNPQRTUWXY", stem[i])
	}
	for value, check := range "0123456789ABCDEFGHJKLMNPQRTUWXY" {
		if got := rules.CreditCode(stem + string(check)); got != ((sum+value)%31 == 0) {
			t.Errorf("%s%c: %t", stem, check, got)
		}
	}
}
