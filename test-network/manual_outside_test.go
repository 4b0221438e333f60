package testnetwork

import (
	"encoding/csv"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
	"github.com/catalogchain/catalogchain/test-network/need"
)

// provide starts a server that a page's script needs, and returns the variables that describe it.
// Any other name is that of a program.
func provide(t *testing.T, name string) []string {
	switch name {
	case "PostgreSQL":
		need.Program(t, "psql")
		db, keeper := databases.Sandbox(t)
		return []string{
			"db_url=" + db.URL, fmt.Sprint("db_port=", db.Port), "db_user=" + db.User, "db_password=" + db.Password, "db_ca=" + db.CA,
			fmt.Sprint("keeper_password=", keeper["password"]),
		}
	case "SFTP":
		f := databases.SFTP(t)
		return []string{
			fmt.Sprint("sftp_port=", f.Settings.Port), "sftp_host_key=" + f.Settings.HostKey, "sftp_root=" + f.Root,
			"sftp_user=" + f.Credentials.User, "sftp_key=" + f.Credentials.PrivateKey,
		}
	case "S3":
		lake := databases.S3(t).Lake
		return []string{"s3_url=" + lake.URL, "s3_access_key=" + lake.AccessKey, "s3_secret_key=" + lake.SecretKey, "s3_ca=" + lake.CA}
	case "an interface":
		server := httptest.NewTLSServer(http.HandlerFunc(func(out http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(out, `{"code": 0, "result": {"total": 1, "list": [{"统一社会信用代码": "91310000MA1FL00000", "企业名称": "远帆食品"}]}}`)
		}))
		t.Cleanup(server.Close)
		return []string{"interface_url=" + server.URL, "interface_ca=" + string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))}
	}
	need.Program(t, name)
	return nil
}

// readersDesk serves what a reader has and a shell lacks: an authenticator, and a spreadsheet program.
func readersDesk(t *testing.T) (address string) {
	var phones sync.Map
	routes := http.NewServeMux()
	routes.HandleFunc("GET /code/{key}", func(out http.ResponseWriter, in *http.Request) {
		phone, _ := phones.LoadOrStore(in.PathValue("key"), &harness.Phone{Key: in.PathValue("key")})
		_, _ = fmt.Fprintln(out, phone.(*harness.Phone).Code())
	})
	routes.HandleFunc("POST /workbook", func(out http.ResponseWriter, in *http.Request) {
		book := excelize.NewFile()
		rows, err := csv.NewReader(in.Body).ReadAll()
		for i := 0; err == nil && i < len(rows); i++ {
			err = book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &rows[i])
		}
		if err == nil {
			err = book.Write(out)
		}
		if err != nil {
			http.Error(out, err.Error(), http.StatusBadRequest)
		}
	})
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	return server.URL
}
