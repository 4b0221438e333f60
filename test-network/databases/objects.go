package databases

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/catalogchain/catalogchain/gateway/s3"
	"github.com/catalogchain/catalogchain/test-network/need"
)

const bucket = "lake"

// ObjectStore is a SeaweedFS that speaks S3 over TLS, and has one empty bucket.
type ObjectStore struct {
	*Server
	Lake s3.Config
}

// S3 starts an object store that lasts as long as the test, and skips the test without one.
func S3(t testing.TB) *ObjectStore {
	t.Helper()
	weed := need.Program(t, "weed")
	s, err := start("s3", func(s *Server) error {
		// The program may lie where only the present user can reach it.
		s.stop, s.keepUser = syscall.SIGKILL, true
		identities := `{"identities": [{"name": "node", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin", "Read", "Write", "List"]}]}`
		if err := s.write("s3.json", fmt.Sprintf(identities, s.User, s.Password)); err != nil {
			return err
		}
		args := []string{
			"server", "-dir=" + s.dir, "-ip=" + s.Host, "-ip.bind=" + s.Host, "-master.telemetry=false", "-master.peers=none",
			"-master.volumeSizeLimitMB=256", "-volume.max=32", "-volume.minFreeSpace=0", "-filer.localSocket=" + s.path("filer.sock"),
			"-s3", "-s3.ip.bind=" + s.Host, fmt.Sprint("-s3.port=", s.Port), "-s3.port.iceberg=0", "-s3.localSocket=" + s.path("s3.sock"),
			"-s3.config=" + s.path("s3.json"), "-s3.cert.file=" + s.path("cert.pem"), "-s3.key.file=" + s.path("key.pem"),
		}
		for _, flag := range []string{"master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port", "filer.port.grpc", "s3.port.grpc"} {
			free := Server{Host: s.Host}
			if err := free.pickPort(); err != nil {
				return err
			}
			args = append(args, fmt.Sprint("-", flag, "=", free.Port))
		}
		if err := errors.Join(s.write("ca.pem", s.CA), s.serve(t.Context(), weed, args...)); err != nil {
			return err
		}
		return s.makeBucket(t.Context())
	})
	forTest(t, s, err)
	return &ObjectStore{s, s3.Config{URL: "https://" + s.Address() + "/" + bucket, AccessKey: s.User, SecretKey: s.Password, CA: s.path("ca.pem")}}
}

// makeBucket returns once the store takes a file, which is some time after it answers.
func (s *Server) makeBucket(ctx context.Context) error {
	transport, err := minio.DefaultTransport(true)
	if err != nil {
		return err
	}
	transport.Proxy, transport.TLSClientConfig.RootCAs = nil, x509.NewCertPool()
	transport.TLSClientConfig.RootCAs.AppendCertsFromPEM([]byte(s.CA))
	client, err := minio.New(s.Address(), &minio.Options{Creds: credentials.NewStaticV4(s.User, s.Password, ""), Secure: true, Transport: transport})
	if err != nil {
		return err
	}
	for deadline := time.Now().Add(startTimeout); ; time.Sleep(100 * time.Millisecond) {
		_ = client.MakeBucket(ctx, bucket, minio.MakeBucketOptions{}) // it may be there from the last try
		if _, err = client.PutObject(ctx, bucket, "ready", strings.NewReader("?"), 1, minio.PutObjectOptions{}); err == nil {
			return client.RemoveObject(ctx, bucket, "ready", minio.RemoveObjectOptions{})
		} else if time.Now().After(deadline) {
			return err
		}
	}
}

// Freeze keeps the store from answering until thaw is called.
func (s *ObjectStore) Freeze() (thaw func()) {
	_ = s.process.Process.Signal(syscall.SIGSTOP) // fails only if it has exited
	return func() { _ = s.process.Process.Signal(syscall.SIGCONT) }
}
