package search

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mozillazg/go-pinyin"
)

// polyphones gives the readings that occur in the names of places, agencies and records. Each is
// accepted wherever the character stands, so that a name is never missed for want of a phrase list.
// Any other character has only its commonest reading: the dictionary's rare ones would add noise.
const polyphones = `
行xing,hang 重zhong,chong 会hui,kuai 长chang,zhang 厦xia,sha 调diao,tiao 都du,dou 乐le,yue 单dan,shan
校xiao,jiao 传chuan,zhuan 藏zang,cang 率lv,shuai 曾zeng,ceng 参can,shen 还huan,hai 堡bao,bu,pu 莘xin,shen
差cha,chai 称cheng,chen 朝chao,zhao 弄long,nong 便bian,pian 给gei,ji 卡ka,qia 壳ke,qiao 模mo,mu 埔pu,bu
宿su,xiu 系xi,ji 血xue,xie 畜xu,chu 着zhe,zhuo,zhao 解jie,xie 降jiang,xiang 圈quan,juan 露lu,lou 泊bo,po
薄bo,bao 蚌beng,bang 番fan,pan 六liu,lu 什shi,shen 似si,shi 识shi,zhi 折zhe,she 扎zha,za 轧zha,ya 得de,dei
恶e,wu 角jiao,jue 觉jue,jiao 奇qi,ji 茄qie,jia 塞sai,se 曝bao,pu 粘zhan,nian 仔zai,zi 柏bai,bo 秘mi,bi
佛fo,fu 铅qian,yan 的de,di 了le,liao 地di,de 大da,dai 弹dan,tan 盛sheng,cheng 没mei,mo 削xue,xiao 剥bo,bao
仇chou,qiu 朴pu,piao 尉wei,yu 蔚wei,yu 涌yong,chong 泌mi,bi 浚jun,xun 荥xing,ying 阿a,e 勒le,lei 咽yan,ye
匙shi,chi 藉ji,jie 伺si,ci 吁yu,xu 圩wei,xu 汶wen 沈shen 茜qian,xi 筠yun,jun 侗dong,tong 峙zhi,shi 枞zong,cong
漯luo 硐dong 浒hu,xu 陂bei,pi,po 尿niao,sui 熟shu,shou 巷xiang,hang 辟pi,bi 缪miao,mou 覃qin,tan 翟zhai,di
略lve,lue 掠lve,lue 虐nve,nue 疟nve,nue 谁shui,shei 娜na,nuo 爪zhao,zhua 拓tuo,ta 纤xian,qian 栅zha,shan`

// A sound numbers a syllable. An ASCII character is its own sound, so "gdpzengzhang" finds GDP增长.
type sound = uint32

const (
	firstSyllable = 128
	soundBits     = 10
	soundMask     = 1<<soundBits - 1
)

// phonetics is the table of readings.
type phonetics struct {
	readings  [1 << 16]uint32       // by character: up to three sounds, the first in the lowest bits
	spellings []string              // by sound
	initials  [1 << soundBits]uint8 // by sound; 0 stands for a character that has none
	syllables map[string]sound
}

// sounds is built on first use, so commands that never search do not pay for it.
var sounds = sync.OnceValue(func() *phonetics {
	p := &phonetics{spellings: make([]string, firstSyllable), syllables: map[string]sound{}}
	for c := sound(1); c < firstSyllable; c++ {
		p.readings[c], p.spellings[c], p.initials[c] = c, string(rune(c)), uint8(c)
	}
	toneless := strings.NewReplacer(strings.Fields(
		"ā a á a ǎ a à a ē e é e ě e è e ī i í i ǐ i ì i ō o ó o ǒ o ò o ū u ú u ǔ u ù u ü v ǖ v ǘ v ǚ v ǜ v")...)
	for _, c := range slices.Sorted(maps.Keys(pinyin.PinyinDict)) {
		first, _, _ := strings.Cut(pinyin.PinyinDict[c], ",")
		// The few readings without a vowel, such as ń, cannot be typed.
		if first = toneless.Replace(first); c <= 0xffff && strings.ContainsAny(first, "aeiouv") {
			p.readings[c] = p.number(first)
		}
	}
	for entry := range strings.FieldsSeq(polyphones) {
		c := []rune(entry)[0]
		p.readings[c] = 0
		for i, spelling := range strings.Split(entry[len(string(c)):], ",") {
			p.readings[c] |= p.number(spelling) << (i * soundBits)
		}
	}
	return p
})

func (p *phonetics) number(spelling string) sound {
	s, ok := p.syllables[spelling]
	if !ok {
		s = sound(len(p.spellings))
		p.syllables[spelling], p.initials[s] = s, spelling[0]
		p.spellings = append(p.spellings, spelling)
	}
	return s
}

// syllableEnds returns, as bits, the lengths of the word's beginnings that are whole syllables.
func (p *phonetics) syllableEnds(word string) uint64 {
	const longest = len("zhuang")
	ends := uint64(1)
	for from := range len(word) {
		for to := from + 1; ends>>from&1 != 0 && to <= min(from+longest, len(word)); to++ {
			if p.syllables[word[from:to]] != 0 {
				ends |= 1 << to
			}
		}
	}
	return ends &^ 1
}
