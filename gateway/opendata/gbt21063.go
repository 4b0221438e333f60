package opendata

import (
	"encoding/xml"
	"io"
	"iter"
	"time"

	"github.com/catalogchain/catalogchain/gateway/platform"
)

// coreMetadata is an entry in the short names of GB/T 21063.3.
type coreMetadata struct {
	XMLName      xml.Name  `xml:"metadata"`
	Title        string    `xml:"resTitle"`
	Published    string    `xml:"pubDate"`
	Abstract     string    `xml:"abstract"`
	Provider     string    `xml:"IdPoC>rpOrgName"`
	Keywords     *keywords `xml:"DescKeys"`
	Scheme       string    `xml:"TpCat>cateStd"`
	Category     string    `xml:"TpCat>cateName"`
	CategoryCode string    `xml:"TpCat>cateCode"`
	Online       string    `xml:"onLineSrc"`
	ResourceID   string    `xml:"resID"`
	MetadataID   string    `xml:"mdId"`
	Maintainer   string    `xml:"MdContact>rpOrgName"`
	Updated      string    `xml:"mdDateUpd"`
}

type keywords struct {
	Words []string `xml:"keyword"`
}

func writeGBT21063(w io.Writer, site site, datasets iter.Seq2[dataset, error]) error {
	if _, err := io.WriteString(w, xml.Header+"<metadatas>\n"); err != nil {
		return err
	}
	encoder := xml.NewEncoder(w)
	encoder.Indent("  ", "  ")
	for d, err := range datasets {
		if err != nil {
			return err
		}
		if err := encoder.Encode(d.coreMetadata(site)); err != nil {
			return err
		}
	}
	_, err := io.WriteString(w, "\n</metadatas>\n")
	return err
}

func (d dataset) coreMetadata(site site) coreMetadata {
	m := coreMetadata{
		Title: d.Name, Published: d.published.In(platform.Zone).Format(time.DateOnly), Abstract: d.Abstract, Provider: d.provider,
		Scheme: "主题分类", Category: d.Category, CategoryCode: d.categoryCode, Online: site.page(d.code),
		ResourceID: d.code, MetadataID: slug(d.code), Maintainer: d.provider, Updated: d.published.In(platform.Zone).Format(time.DateOnly),
	}
	if len(d.Tags) > 0 {
		m.Keywords = &keywords{d.Tags}
	}
	return m
}
