// Package opendata serves published data entries in the forms that other catalogs harvest: DCAT 3,
// the core metadata of GB/T 21063.3, and CKAN's action API.
//
// Every account sees the same: the published version of each data entry, and nothing off chain.
package opendata

import (
	"bufio"
	"context"
	"errors"
	"io"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/gateway/index"
	"github.com/catalogchain/catalogchain/gateway/platform"
	"github.com/catalogchain/catalogchain/proto/fault"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

// Service holds the use cases of open data.
type Service struct {
	platform *platform.Platform
	catalog  *catalog.Service
}

// New returns the service.
func New(p *platform.Platform, c *catalog.Service) *Service { return &Service{p, c} }

// Format is a kind of document that holds a whole catalog.
type Format struct {
	Filename, MediaType string

	write func(io.Writer, site, iter.Seq2[dataset, error]) error
}

// The formats.
var (
	DCAT     = Format{"catalog.jsonld", "application/ld+json", writeDCAT}
	GBT21063 = Format{"catalog.xml", "application/xml", writeGBT21063}
)

// Filter narrows a document. Its zero value takes every published data entry.
type Filter struct {
	Text     string `query:"q" doc:"As in a search of the catalog"`
	Agency   string `query:"agency" doc:"An id or name"`
	Category string `query:"category" doc:"Includes the categories below it"`
	Opening  string `query:"opening" enum:"unconditional,conditional,none"`
	Tag      string `query:"tag"`
}

func (f Filter) query() catalog.Query {
	return catalog.Query{
		State: rules.StatePublished, Level: rules.LevelData, Text: f.Text, Agency: f.Agency, Category: f.Category, Opening: f.Opening, Tag: f.Tag,
	}
}

// Count returns how many entries a document would hold.
func (s *Service) Count(p access.Principal, f Filter) (int, error) {
	if err := p.Require(access.Roles...); err != nil {
		return 0, err
	}
	return s.catalog.Count(p, f.query())
}

// errEnough ends a walk whose reader has stopped.
var errEnough = errors.New("enough")

// Write streams a document in order of code. Its links start with the node's public address.
func (s *Service) Write(ctx context.Context, p access.Principal, w io.Writer, address string, format Format, f Filter) error {
	if err := p.Require(access.Roles...); err != nil {
		return err
	}
	node, err := s.platform.Node()
	if err != nil {
		return err
	}
	// Nothing leaves before the buffer fills, so a refused filter is an error and not half a file.
	out, reader := bufio.NewWriterSize(w, 64<<10), s.platform.Index.Viewer()
	err = format.write(out, site{address, node.Name}, func(yield func(dataset, error) bool) {
		err := s.catalog.Each(ctx, p, f.query(), func(sum catalog.Summary) error {
			if d, ok := describe(reader, sum); ok && !yield(d, reader.Err) {
				return errEnough
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			yield(dataset{}, err)
		}
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// Show returns one entry as CKAN's package_show does.
func (s *Service) Show(ctx context.Context, p access.Principal, address, id string) (Package, error) {
	if err := p.Require(access.Roles...); err != nil {
		return Package{}, err
	}
	if id == "" {
		return Package{}, fault.ErrRequired.New().At("id")
	}
	entry, err := s.catalog.Get(ctx, p, id)
	if err != nil {
		return Package{}, err
	}
	reader := s.platform.Index.Reader()
	d, ok := describe(reader, entry.Summary)
	if !ok {
		return Package{}, fault.ErrNotFound.New(rules.EntryNoun, catalog.ParseCode(id))
	}
	return d.ckan(site{url: address}), reader.Err
}

// dataset is a published data entry.
type dataset struct {
	*ledgerpb.Content
	code, version    string
	agency, provider string
	categoryCode     string
	published        time.Time
}

// describe reports false for any other entry, such as one that went offline after it was found.
func describe(reader *index.Reader, sum catalog.Summary) (dataset, bool) {
	return dataset{
		Content: sum.Content, code: sum.Code, version: strconv.Itoa(int(sum.Version)), agency: sum.Agency, provider: sum.AgencyName,
		categoryCode: reader.Record(ledgerpb.CategoryKey(sum.Category)).GetCategory().GetCode(),
		published:    sum.PublishedAt,
	}, sum.State == rules.StatePublished && sum.Level == rules.LevelData
}

// modes lists the ways in which the data can be had.
func (d dataset) modes() []string {
	if d.Sharing == rules.ShareNever {
		return nil
	}
	return d.SharingModes
}

// site is the node as others address it.
type site struct{ url, name string }

func (s site) page(code string) string { return s.url + "/entries/" + slug(code) }
func (s site) iri(code string) string  { return s.page(code) + "#dataset" }

func slug(code string) string { return strings.Replace(code, "/", "-", 1) }
