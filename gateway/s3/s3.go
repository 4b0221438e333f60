// Package s3 keeps a lake's files in an S3-compatible store, which all of a node's gateways can reach.
package s3

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"net/url"
	"os"
	"path"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"golang.org/x/sync/errgroup"

	"github.com/catalogchain/catalogchain/gateway/cluster"
	"github.com/catalogchain/catalogchain/gateway/lake"
	"github.com/catalogchain/catalogchain/proto/fault"
)

// ErrStore is any failure of the store. It says nothing about the files in it.
var ErrStore = fault.Define(fault.Unavailable, "lake.unreachable",
	"the lake's object store did not answer as it should; try again later", "数据湖的对象存储未正常响应，请稍后重试")

// requestTimeout bounds the transfer of one block or part.
const requestTimeout = 5 * time.Minute

// Config says where the lake is.
type Config struct {
	// URL is https://HOST/BUCKET/PREFIX. It may end in region=NAME, and in style=host for a store
	// that wants the bucket in its host name.
	URL                  string
	AccessKey, SecretKey string
	// CA is a PEM file of the authority behind the store's certificate, if the system lacks it.
	CA string
}

// Store is a lake.Store in a bucket.
type Store struct {
	core           *minio.Core
	bucket, prefix string
}

// Open checks that the bucket is there, and that what is deleted from it is gone.
func Open(ctx context.Context, config Config) (*Store, error) {
	s, err := newStore(config)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if there, err := s.core.BucketExists(ctx, s.bucket); err != nil {
		return nil, fmt.Errorf("the lake at %s: %w", config.URL, err)
	} else if !there {
		return nil, fmt.Errorf("the lake at %s: there is no bucket %s; make it first", config.URL, s.bucket)
	}
	// Not every store, or every key, can answer this.
	if versions, err := s.core.GetBucketVersioning(ctx, s.bucket); err == nil && versions.Enabled() {
		return nil, fmt.Errorf("the bucket %s keeps old versions, so erased data would stay in it; use one without versioning", s.bucket)
	}
	return s, nil
}

func newStore(config Config) (*Store, error) {
	address, err := url.Parse(config.URL)
	if err != nil || address.Scheme != "https" && address.Scheme != "http" || address.User != nil || strings.Trim(address.Path, "/") == "" {
		return nil, errors.New("the lake's address must have the form https://HOST/BUCKET or https://HOST/BUCKET/PREFIX, without keys")
	}
	if config.AccessKey == "" || config.SecretKey == "" {
		return nil, errors.New("a lake in an object store needs an access key and a secret key")
	}
	secure := address.Scheme == "https"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	transport.Proxy, transport.MaxIdleConnsPerHost = nil, 64
	if secure && config.CA != "" {
		pem, err := os.ReadFile(config.CA)
		if err != nil {
			return nil, err
		}
		transport.TLSClientConfig.RootCAs = x509.NewCertPool()
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s holds no certificate in PEM", config.CA)
		}
	}
	options := &minio.Options{
		Creds: credentials.NewStaticV4(config.AccessKey, config.SecretKey, ""), Secure: secure, Transport: transport,
		Region: address.Query().Get("region"), BucketLookup: minio.BucketLookupPath, MaxRetries: 5,
	}
	if address.Query().Get("style") == "host" {
		options.BucketLookup = minio.BucketLookupDNS
	}
	s := new(Store)
	s.bucket, s.prefix, _ = strings.Cut(strings.Trim(address.Path, "/"), "/")
	s.core, err = minio.NewCore(address.Host, options)
	return s, err
}

func (s *Store) key(name string) string { return path.Join(s.prefix, name) }

// below is what the keys in a folder begin with.
func (s *Store) below(folder string) string { return strings.TrimPrefix(s.key(folder)+"/", "/") }

// failed keeps only the words of a cause: the lake takes an io.EOF for a file that was cut short.
func failed(ctx context.Context, name string, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return ErrStore.New().Because(fmt.Errorf("%s: %s", name, err.Error()))
}

func (s *Store) stat(ctx context.Context, name string) (minio.ObjectInfo, error) {
	info, err := s.core.StatObject(ctx, s.bucket, s.key(name), minio.StatObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return info, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return info, failed(ctx, name, err)
}

// Has implements lake.Store.
func (s *Store) Has(ctx context.Context, name string) (bool, error) {
	if _, err := s.stat(ctx, name); !errors.Is(err, fs.ErrNotExist) {
		return err == nil, err
	}
	for _, err := range s.List(ctx, name) {
		return err == nil, err
	}
	return false, nil
}

// List implements lake.Store.
func (s *Store) List(ctx context.Context, folder string) iter.Seq2[lake.Stored, error] {
	return func(yield func(lake.Stored, error) bool) {
		for info := range s.core.ListObjectsIter(ctx, s.bucket, minio.ListObjectsOptions{Prefix: s.below(folder), Recursive: true}) {
			if info.Err != nil {
				yield(lake.Stored{}, failed(ctx, folder, info.Err))
				return
			}
			// Some stores list their empty folders.
			file := lake.Stored{Name: strings.TrimPrefix(info.Key, s.below("")), Size: info.Size, At: info.LastModified}
			if !strings.HasSuffix(info.Key, "/") && !yield(file, nil) {
				return
			}
		}
		// The library ends a cancelled listing as if it were whole.
		if err := ctx.Err(); err != nil {
			yield(lake.Stored{}, err)
		}
	}
}

// Remove implements lake.Store.
func (s *Store) Remove(ctx context.Context, name string) error {
	remove := func(name string) error {
		if err := cluster.Held(ctx); err != nil {
			return err
		}
		return failed(ctx, name, s.core.RemoveObject(ctx, s.bucket, s.key(name), minio.RemoveObjectOptions{}))
	}
	var removing errgroup.Group
	removing.SetLimit(8)
	for file, err := range s.List(ctx, name) {
		if err != nil {
			return errors.Join(err, removing.Wait())
		}
		removing.Go(func() error { return remove(file.Name) })
	}
	if err := removing.Wait(); err != nil {
		return err
	}
	return remove(name)
}
