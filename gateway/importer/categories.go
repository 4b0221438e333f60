package importer

import (
	"context"
	"slices"
	"strings"

	"github.com/catalogchain/catalogchain/chaincode/rules"
	"github.com/catalogchain/catalogchain/gateway/catalog"
	"github.com/catalogchain/catalogchain/proto/ledgerpb"
)

func (r *run) loadCategories() error {
	all, err := r.catalog.AllCategories()
	for _, c := range all {
		last := c.Name[strings.LastIndex(c.Name, "/")+1:]
		if _, twice := r.categories[last]; twice {
			r.categories[last] = ""
		} else if !c.Retired {
			r.categories[last] = c.Name
		}
	}
	for _, c := range all {
		r.categories[c.Name] = c.Name
	}
	return err
}

// createCategories lists the categories that imported entries cite and the catalog lacks, and
// creates them if the settings say so.
func (r *run) createCategories(ctx context.Context) error {
	var missing []catalog.Category
	seen := map[string]bool{"": true}
	for _, entry := range r.records {
		if name := entry.category; len(entry.problems) == 0 && !seen[name] && r.categories[name] != name && len(missing) < maxNew {
			seen[name] = true
			if rules.CheckCategory(&ledgerpb.Category{Name: name}) == nil {
				missing = append(missing, catalog.Category{Name: name})
			}
		}
	}
	list := &r.report.UnknownCategories
	if r.settings.CreateCategories {
		list = &r.report.NewCategories
	}
	for _, c := range missing {
		*list = append(*list, c.Name)
	}
	if !r.settings.CreateCategories || len(missing) == 0 {
		return nil
	}
	for _, entry := range r.records {
		if entry.category != "" && slices.Contains(*list, entry.category) {
			entry.lacks = slices.DeleteFunc(entry.lacks, func(key string) bool { return key == fieldCategory })
		}
	}
	if r.preview {
		return nil
	}
	_, err := r.catalog.SaveCategories(ctx, r.who, missing)
	return err
}
