package nodepb

import (
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
)

// maxPiece keeps a piece well under gRPC's limit on a message.
const maxPiece = 256 << 10

type pieces struct{ stream grpc.ServerStream }

func (p pieces) Write(data []byte) (int, error) {
	for sent := 0; sent < len(data); sent += maxPiece {
		if err := p.stream.SendMsg(&Piece{Data: data[sent:min(sent+maxPiece, len(data))]}); err != nil {
			return sent, err
		}
	}
	return len(data), nil
}

// pieceCodec reads one stream's pieces into the same memory. Protobuf's own decoding allocates each,
// and collecting those takes a fifth of a receiver's time.
type pieceCodec struct {
	encoding.CodecV2
	message []byte
}

func newPieceCodec() *pieceCodec { return &pieceCodec{CodecV2: encoding.GetCodecV2(proto.Name)} }

func (c *pieceCodec) Unmarshal(data mem.BufferSlice, into any) error {
	c.message = slices.Grow(c.message[:0], data.Len())[:data.Len()]
	data.CopyTo(c.message)
	if field, kind, tag := protowire.ConsumeTag(c.message); field == 1 && kind == protowire.BytesType {
		if value, size := protowire.ConsumeBytes(c.message[tag:]); tag+size == len(c.message) {
			into.(*Piece).Data = value
			return nil
		}
	}
	return c.CodecV2.Unmarshal(data, into) // it has other fields, as a later version's may
}
