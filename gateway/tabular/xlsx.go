package tabular

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"
)

// xlsxFile holds what the sheets of a workbook share. It is read here, not by a spreadsheet
// library, because none streams a cell's stored value together with its type and format.
type xlsxFile struct {
	parts   map[string]*zip.File // by lower-case name
	numbers numberFormats
	strings func() (*sharedStrings, error)
}

type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

func openXLSX(file io.ReaderAt, size int64) (*Book, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, ErrDamaged.New("ZIP").Because(err)
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	x := &xlsxFile{parts: map[string]*zip.File{}}
	for _, part := range archive.File {
		// The ratio that limits a part is only as true as its packed size.
		part.CompressedSize64 = min(part.CompressedSize64, uint64(max(size, 0)))
		x.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	const workbookPart = "xl/workbook.xml"
	switch {
	case x.parts[workbookPart] != nil:
	case x.parts["xl/workbook.bin"] != nil:
		return nil, ErrFormat.New("XLSB")
	case x.parts["content.xml"] != nil:
		return nil, ErrFormat.New("OpenDocument")
	case x.parts["word/document.xml"] != nil:
		return nil, ErrFormat.New("Word")
	default:
		return nil, ErrFormat.New("ZIP")
	}
	var workbook struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	var links struct {
		All []relationship `xml:"Relationship"`
	}
	if err := x.unmarshal(workbookPart, &workbook); err != nil {
		return nil, err
	}
	if err := x.unmarshal("xl/_rels/workbook.xml.rels", &links); err != nil {
		return nil, err
	}
	if len(workbook.Sheets) > maxSheets {
		return nil, ErrTooLarge.New(workbookPart)
	}
	x.numbers.from1904 = workbook.Properties.Date1904
	byType, sheetParts := map[string]string{}, map[string]string{}
	for _, link := range links.All {
		target, absolute := strings.CutPrefix(strings.ToLower(link.Target), "/")
		if !absolute {
			target = path.Join("xl", target)
		}
		if byType[path.Base(link.Type)] = target; path.Base(link.Type) == "worksheet" {
			sheetParts[link.ID] = target
		}
	}
	x.strings = sync.OnceValues(func() (*sharedStrings, error) { return x.readStrings(byType["sharedStrings"]) })
	book := &Book{Format: XLSX}
	for _, sheet := range workbook.Sheets {
		if part, ok := sheetParts[sheet.ID]; ok {
			book.Sheets = append(book.Sheets, &Sheet{
				Name: sheet.Name, Hidden: sheet.State != "" && sheet.State != "visible",
				scan:   func() (scanner, error) { return x.scan(part) },
				merges: sync.OnceValues(func() ([]Range, error) { return x.readMerges(part) }),
			})
		}
	}
	return book, x.readStyles(byType["styles"])
}

// open checks a part's declared size, which archive/zip then holds it to.
func (x *xlsxFile) open(name string, limit uint64) (io.Reader, error) {
	part := x.parts[name]
	if part == nil {
		return nil, ErrDamaged.New(name)
	}
	if size := part.UncompressedSize64; size > limit || size > MaxRowBytes && size/maxPackRatio > part.CompressedSize64 {
		return nil, ErrTooLarge.New(name)
	}
	content, err := part.Open()
	if err != nil {
		return nil, ErrDamaged.New(name).Because(err)
	}
	return content, nil
}

func (x *xlsxFile) unmarshal(name string, into any) error {
	content, err := x.open(name, 2*MaxRowBytes)
	if err != nil {
		return err
	}
	if err := xml.NewDecoder(content).Decode(into); err != nil {
		return ErrDamaged.New(name).Because(err)
	}
	return nil
}

func (x *xlsxFile) readStyles(name string) error {
	if x.parts[name] == nil {
		return nil
	}
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Formats []format `xml:"numFmts>numFmt"`
		Cells   []format `xml:"cellXfs>xf"`
	}
	if err := x.unmarshal(name, &styles); err != nil {
		return err
	}
	for _, f := range styles.Formats {
		x.numbers.define(f.ID, f.Code)
	}
	for _, f := range styles.Cells {
		x.numbers.addStyle(f.ID)
	}
	return nil
}

// sharedStrings keeps a workbook's texts in one block, which the collector need not walk.
type sharedStrings struct {
	text string
	ends []int // of each text, after a leading 0
}

func (x *xlsxFile) readStrings(name string) (*sharedStrings, error) {
	shared := &sharedStrings{ends: []int{0}}
	if x.parts[name] == nil {
		return shared, nil
	}
	content, err := x.open(name, maxSheetBytes)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	var item []byte
	tags := tagReader{source: content}
	for tags.next() {
		if tags.opens && string(tags.name) == "si" {
			item = tags.richText(item[:0])
			text.Write(item)
			shared.ends = append(shared.ends, text.Len())
		}
		if text.Len()+8*len(shared.ends) > maxMemoryBytes {
			return nil, ErrTooLarge.New(name)
		}
	}
	if tags.err != nil {
		return nil, ErrDamaged.New(name).Because(tags.err)
	}
	shared.text = text.String()
	return shared, nil
}

// readMerges makes a pass of its own, since a sheet lists its merged cells after its rows. The pass
// also proves the sheet's checksum before any row is given out.
func (x *xlsxFile) readMerges(name string) ([]Range, error) {
	content, err := x.open(name, maxSheetBytes)
	if err != nil {
		return nil, err
	}
	rest, err := skipTo(content, []byte("mergeCells"))
	tags := tagReader{source: rest, err: err}
	var merges []Range
	for tags.next() {
		if !tags.opens || string(tags.name) != "mergeCell" {
			continue
		}
		from, to, _ := bytes.Cut(tags.find("ref"), []byte(":"))
		top, left, ok := parseCell(from)
		if bottom, right, alsoOK := parseCell(to); ok && alsoOK {
			merges = append(merges, Range{top, bottom, left, right})
		}
		if len(merges) > maxMerges {
			return nil, ErrTooLarge.New(name)
		}
	}
	if tags.err != nil {
		return nil, ErrDamaged.New(name).Because(tags.err)
	}
	sortRanges(merges)
	return merges, nil
}

// skipTo returns what follows the first occurrence of a word, which is nothing if it never occurs.
func skipTo(source io.Reader, word []byte) (io.Reader, error) {
	buffer := make([]byte, chunkSize)
	for kept := 0; ; {
		n, err := source.Read(buffer[kept:])
		ended := errors.Is(err, io.EOF)
		if err != nil && !ended {
			return nil, err
		}
		read := buffer[:kept+n]
		if _, after, found := bytes.Cut(read, word); found || ended {
			return io.MultiReader(bytes.NewReader(after), source), nil
		}
		kept = copy(buffer, read[max(0, len(read)-len(word)):])
	}
}
