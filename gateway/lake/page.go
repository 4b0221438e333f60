package lake

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// page gathers one column's values of one block and makes a Parquet data page of them. The library's
// own writer would do that too, but only from boxed values and for one block at a time.
type page struct {
	kind        parquet.Kind
	repetitions []byte // empty unless the column is part of a map
	definitions []byte // empty if the column is required
	int32s      []int32
	int64s      []int64
	bytes       []byte
	offsets     []uint32 // into bytes, for values of any length
	present     int

	out          []byte // the finished page, with its header
	values, size int    // its count with nulls, and its size before compression
}

var levelEncoding = &rle.Encoding{BitWidth: 1}

func (p *page) reset() {
	p.repetitions, p.definitions, p.bytes = p.repetitions[:0], p.definitions[:0], p.bytes[:0]
	p.int32s, p.int64s, p.offsets, p.present = p.int32s[:0], p.int64s[:0], append(p.offsets[:0], 0), 0
}

func (p *page) addText(text string) {
	p.bytes = append(p.bytes, text...)
	p.offsets = append(p.offsets, uint32(len(p.bytes)))
	p.present++
}

func (p *page) addInt64(n int64) {
	p.int64s = append(p.int64s, n)
	p.present++
}

// addParsed takes what Column.parse gives.
func (p *page) addParsed(i int128) {
	switch p.kind {
	case parquet.Int32:
		p.int32s = append(p.int32s, int32(i.int64()))
	case parquet.Int64:
		p.int64s = append(p.int64s, i.int64())
	case parquet.Double:
		p.bytes = binary.LittleEndian.AppendUint64(p.bytes, i.low)
	case parquet.Boolean:
		if p.present%8 == 0 {
			p.bytes = append(p.bytes, 0)
		}
		p.bytes[len(p.bytes)-1] |= byte(i.low) << (p.present % 8)
	default:
		p.bytes = i.appendBytes(p.bytes)
	}
	p.present++
}

func encodingOf(kind parquet.Kind) format.Encoding {
	switch kind {
	case parquet.Int32, parquet.Int64:
		return format.DeltaBinaryPacked
	case parquet.ByteArray:
		return format.DeltaLengthByteArray
	default:
		return format.Plain
	}
}

// pageScratch is the room that finishing a page needs.
type pageScratch struct{ repetitions, definitions, encoded, compressed []byte }

func (p *page) finish(rows int, codec compress.Codec, s *pageScratch) (err error) {
	if s.repetitions, err = levelEncoding.EncodeLevels(s.repetitions, p.repetitions); err != nil {
		return err
	}
	if s.definitions, err = levelEncoding.EncodeLevels(s.definitions, p.definitions); err != nil {
		return err
	}
	switch p.kind {
	case parquet.Int32:
		s.encoded, err = parquet.DeltaBinaryPacked.EncodeInt32(s.encoded, p.int32s)
	case parquet.Int64:
		s.encoded, err = parquet.DeltaBinaryPacked.EncodeInt64(s.encoded, p.int64s)
	case parquet.ByteArray:
		s.encoded, err = parquet.DeltaLengthByteArray.EncodeByteArray(s.encoded, p.bytes, p.offsets)
	default:
		s.encoded = append(s.encoded[:0], p.bytes...)
	}
	if err != nil {
		return err
	}
	if s.compressed, err = codec.Encode(s.compressed, s.encoded); err != nil {
		return err
	}
	p.values = max(len(p.definitions), p.present)
	levels := len(s.repetitions) + len(s.definitions)
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &format.PageHeader{
		Type:                 format.DataPageV2,
		UncompressedPageSize: int32(levels + len(s.encoded)),
		CompressedPageSize:   int32(levels + len(s.compressed)),
		DataPageHeaderV2: thrift.New(format.DataPageHeaderV2{
			NumValues: int32(p.values), NumNulls: int32(p.values - p.present), NumRows: int32(rows), Encoding: encodingOf(p.kind),
			RepetitionLevelsByteLength: int32(len(s.repetitions)), DefinitionLevelsByteLength: int32(len(s.definitions)),
			IsCompressed: thrift.New(codec.CompressionCodec() != format.Uncompressed),
		}),
	})
	p.size = len(header) + levels + len(s.encoded)
	p.out = append(append(append(append(p.out[:0], header...), s.repetitions...), s.definitions...), s.compressed...)
	return err
}
