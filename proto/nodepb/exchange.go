// Package nodepb is the node-to-node service: its messages, and their binding to gRPC.
package nodepb

//go:generate sh -c "cd ../.. && protoc --plugin=protoc-gen-go=$(go tool -n protoc-gen-go) --go_out=. --go_opt=paths=source_relative proto/nodepb/*.proto"

import (
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
)

const service = "catalogchain.node.v1.Exchange"

// Exchange is the service in exchange.proto, for a server and for a client alike.
type Exchange interface {
	Status(ctx context.Context, in *StatusRequest) (*StatusReply, error)
	Note(ctx context.Context, in *NoteRequest) (*NoteReply, error)
	Offer(ctx context.Context, in *OfferRequest) (*OfferReply, error)
	Fetch(ctx context.Context, in *FetchRequest, to io.Writer) error
	Call(ctx context.Context, in *CallRequest) (*CallReply, error)
}

// Register serves an Exchange.
func Register(server *grpc.Server, e Exchange) {
	fetch := func(_ any, stream grpc.ServerStream) error {
		in := new(FetchRequest)
		if err := stream.RecvMsg(in); err != nil {
			return err
		}
		return e.Fetch(stream.Context(), in, pieces{stream})
	}
	server.RegisterService(&grpc.ServiceDesc{
		ServiceName: service, HandlerType: (*Exchange)(nil), Metadata: "proto/nodepb/exchange.proto",
		Methods: []grpc.MethodDesc{method("Status", e.Status), method("Note", e.Note), method("Offer", e.Offer), method("Call", e.Call)},
		Streams: []grpc.StreamDesc{{StreamName: "Fetch", ServerStreams: true, Handler: fetch}},
	}, e)
}

func method[In, Out any](name string, answer func(context.Context, *In) (*Out, error)) grpc.MethodDesc {
	return grpc.MethodDesc{MethodName: name, Handler: func(server any, ctx context.Context, decode func(any) error, around grpc.UnaryServerInterceptor) (any, error) { //nolint:revive // gRPC's order
		in := new(In)
		if err := decode(in); err != nil {
			return nil, err
		} else if around == nil {
			return answer(ctx, in)
		}
		info := &grpc.UnaryServerInfo{Server: server, FullMethod: "/" + service + "/" + name}
		return around(ctx, in, info, func(ctx context.Context, _ any) (any, error) { return answer(ctx, in) })
	}}
}

// Client is the Exchange at the other end of a connection.
type Client struct{ Conn grpc.ClientConnInterface }

func invoke[Out any](ctx context.Context, c Client, name string, in any) (*Out, error) {
	out := new(Out)
	return out, c.Conn.Invoke(ctx, "/"+service+"/"+name, in, out)
}

// Status implements Exchange.
func (c Client) Status(ctx context.Context, in *StatusRequest) (*StatusReply, error) {
	return invoke[StatusReply](ctx, c, "Status", in)
}

// Note implements Exchange.
func (c Client) Note(ctx context.Context, in *NoteRequest) (*NoteReply, error) {
	return invoke[NoteReply](ctx, c, "Note", in)
}

// Offer implements Exchange.
func (c Client) Offer(ctx context.Context, in *OfferRequest) (*OfferReply, error) {
	return invoke[OfferReply](ctx, c, "Offer", in)
}

// Call implements Exchange.
func (c Client) Call(ctx context.Context, in *CallRequest) (*CallReply, error) {
	return invoke[CallReply](ctx, c, "Call", in)
}

// Fetch implements Exchange.
func (c Client) Fetch(ctx context.Context, in *FetchRequest, to io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := c.Conn.NewStream(ctx, &grpc.StreamDesc{ServerStreams: true}, "/"+service+"/Fetch", grpc.ForceCodecV2(newPieceCodec()))
	if err != nil {
		return err
	}
	// A stream that has broken says why when it is read.
	if err := errors.Join(stream.SendMsg(in), stream.CloseSend()); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	for piece := new(Piece); ; {
		if err := stream.RecvMsg(piece); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if _, err := to.Write(piece.Data); err != nil {
			return err
		}
	}
}
