package sample

import (
	"context"

	"github.com/catalogchain/catalogchain/gateway/erasure"
	"github.com/catalogchain/catalogchain/gateway/ledger"
)

// erasure leaves a request that awaits its approver.
func (l *loader) erasure(ctx context.Context) error {
	_, err := l.Erasures.Request(ledger.Part(ctx, "erasure"), l.staff["market"].cataloger, erasure.Request{
		Entry: l.codes["企业法人登记信息"], Item: "统一社会信用代码", Values: []string{"91990100MA0001000L"},
		Ground: "order", Reason: "冒名登记已被撤销，见撤销登记决定书第 14 号。",
	})
	return err
}
