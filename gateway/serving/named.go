package serving

import (
	"slices"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// ServicePath starts the path at which every node answers for a service that is registered on the
// ledger. Its name and the operation follow.
const ServicePath = "/api/v1/services/"

// ErrService refuses a name that does not lead to the caller's own grant.
var ErrService = fault.Define(fault.NotFound, "interface.no_service",
	"no service %q is registered for the entry that this credential is for", "该凭证对应的目录没有登记名为 %q 的服务")

func (c *call) checkService(norms rules.Norms, entry string) error {
	if c.Service == "" || slices.ContainsFunc(norms.Services(entry), func(s *ledgerpb.Service) bool { return s.Name == c.Service }) {
		return nil
	}
	return ErrService.New(clip(c.Service))
}
