package lake

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

var errPage = errors.New("its pages are not those that the lake writes")

// storedPage is a page as a file has it. It can be decoded without any other.
type storedPage struct {
	format.DataPageHeaderV2
	whole, body []byte // with the header, and without
	size        int    // of the whole, before compression
	codec       compress.Codec
}

// splitPages cuts one column of a row group into its pages.
func splitPages(chunk []byte, codec compress.Codec) (pages []storedPage, err error) {
	for len(chunk) > 0 {
		var header format.PageHeader
		from := new(thrift.CompactProtocol).NewReaderFromBytes(chunk)
		if err := thrift.NewDecoder(from).Decode(&header); err != nil {
			return nil, err
		}
		data, start := header.DataPageHeaderV2.V, from.BytesRead()
		end, levels := start+int(header.CompressedPageSize), int(data.RepetitionLevelsByteLength)+int(data.DefinitionLevelsByteLength)
		if data.NumRows <= 0 || data.NumValues < data.NumRows || min(data.RepetitionLevelsByteLength, data.DefinitionLevelsByteLength) < 0 ||
			start+levels > end || end > len(chunk) {
			return nil, errPage
		}
		pages = append(pages, storedPage{data, chunk[:end], chunk[start:end], start + int(header.UncompressedPageSize), codec})
		chunk = chunk[end:]
	}
	return pages, nil
}

// load undoes finish. A fixed-length value has width bytes. Another node may have written the page,
// so every count is checked against what is there.
func (p *page) load(stored *storedPage, width int, s *pageScratch) (err error) {
	p.reset()
	p.values, p.present = int(stored.NumValues), int(stored.NumValues)
	body := stored.body
	if p.repetitions, body, err = loadLevels(p.repetitions, body, stored.RepetitionLevelsByteLength, p.values); err != nil {
		return err
	}
	if p.definitions, body, err = loadLevels(p.definitions, body, stored.DefinitionLevelsByteLength, p.values); err != nil {
		return err
	}
	for _, defined := range p.definitions {
		if defined == 0 {
			p.present--
		}
	}
	if s.encoded, err = stored.codec.Decode(s.encoded, body); err != nil {
		return err
	}
	var held int
	switch p.kind {
	case parquet.Int32:
		p.int32s, err = parquet.DeltaBinaryPacked.DecodeInt32(p.int32s, s.encoded)
		held = len(p.int32s)
	case parquet.Int64:
		p.int64s, err = parquet.DeltaBinaryPacked.DecodeInt64(p.int64s, s.encoded)
		held = len(p.int64s)
	case parquet.ByteArray:
		p.bytes, p.offsets, err = parquet.DeltaLengthByteArray.DecodeByteArray(p.bytes, s.encoded, p.offsets)
		if held = len(p.offsets) - 1; !slices.IsSorted(p.offsets) {
			return errPage
		}
	case parquet.Boolean:
		p.bytes, held = append(p.bytes, s.encoded...), 8*len(s.encoded)
	default:
		p.bytes, held = append(p.bytes, s.encoded...), len(s.encoded)/width
	}
	if err == nil && (held < p.present || stored.Encoding != encodingOf(p.kind)) {
		return errPage
	}
	return err
}

func loadLevels(into, body []byte, length int32, count int) (levels, rest []byte, err error) {
	if length == 0 {
		return into, body, nil
	}
	if levels, err = levelEncoding.DecodeLevels(into, body[:length]); err == nil && len(levels) < count {
		err = errPage
	}
	return levels[:min(count, len(levels))], body[length:], err
}

func (p *page) text(n int) []byte { return p.bytes[p.offsets[n]:p.offsets[n+1]] }

// parsed undoes addParsed, for the nth value that is not null.
func (p *page) parsed(n int) int128 {
	switch p.kind {
	case parquet.Int32:
		return widen(int64(p.int32s[n]))
	case parquet.Int64:
		return widen(p.int64s[n])
	case parquet.Double:
		return widen(int64(binary.LittleEndian.Uint64(p.bytes[8*n:])))
	case parquet.Boolean:
		return widen(int64(p.bytes[n/8] >> (n % 8) & 1))
	default:
		return int128{binary.BigEndian.Uint64(p.bytes[16*n:]), binary.BigEndian.Uint64(p.bytes[16*n+8:])}
	}
}
