package matrix

import (
	"io"
	"strings"

	"filippo.io/age"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/catalogchain/catalogchain/test-network/databases"
	"github.com/catalogchain/catalogchain/test-network/harness"
)

// buildDeliveries makes data to deliver, and what a consumer then holds.
func (w *World) buildDeliveries(name string) (string, bool) {
	clerk := w.Consumer.Cataloger
	switch name {
	case "stocked": // an entry with one row
		code := w.entryFor("file", "table", "interface", "queue", "sandbox")
		task := w.Provider.Cataloger.Call("POST /tasks", harness.Fields{"entry": code, "mode": "append"}).Text("id")
		w.Provider.Cataloger.CLI("task", "upload", task, harness.File(w.t, "rows.csv", "机构名称\n"+Planted+"\n"))
		return code, true
	case "held-file":
		id := w.Object("new file-delivery")
		return asJSON(harness.Fields{"id": id, "content": string(clerk.Download("GET /deliveries/"+id+"/file", nil))}), true
	case "sealed-file":
		return w.sealedFile(), true
	case "topic-message":
		return w.topicMessage(), true
	case "development-server":
		_, registration := databases.Sandbox(w.t)
		return asJSON(registration), true
	case "open-sandbox":
		w.Object("box-server")
		path := "/grants/" + w.Object("new analysis-grant") + "/sandbox"
		clerk.Call("POST "+path, nil)
		return clerk.Await(path, "state=open").Text("grant"), true
	}
	return "", false
}

// entryFor publishes an entry of the provider's that is shared in these modes.
func (w *World) entryFor(modes ...string) string {
	content := harness.PlainEntry(w.build("name"))
	content.SharingModes = modes
	return strings.Replace(w.PublishContent(w.Provider, content), "/", "-", 1)
}

func (w *World) sealedFile() string {
	identity, err := age.GenerateX25519Identity()
	w.must(err)
	var file strings.Builder
	sealing, err := age.Encrypt(&file, identity.Recipient())
	w.must(err)
	_, err = io.WriteString(sealing, plantedRows)
	w.must(err)
	w.must(sealing.Close())
	return asJSON(harness.Fields{"path": harness.File(w.t, "rows.csv.age", file.String()), "identity": identity.String()})
}

// topicMessage has a grant's rows published, and reads them as its application.
func (w *World) topicMessage() string {
	ctx, grant := w.t.Context(), w.Object("topic-grant")
	w.Consumer.Cataloger.CLI("topic", "publish", grant)
	topic := w.Consumer.Cataloger.Get("/grants/" + grant + "/topic")
	conn, err := nats.Connect(topic.Text("servers.0"), nats.UserInfo(topic.Text("user"), w.Object("topic-secret")))
	w.must(err)
	defer conn.Close()
	streams, err := jetstream.New(conn)
	w.must(err)
	stream, err := streams.Stream(ctx, topic.Text("topic"))
	w.must(err)
	message, err := stream.GetLastMsgForSubject(ctx, topic.Text("topic"))
	w.must(err)
	return string(message.Data)
}

func (w *World) must(err error) {
	if w.t.Helper(); err != nil {
		w.t.Fatal(err)
	}
}
