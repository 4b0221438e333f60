package web

import (
	"github.com/catalogchain/catalogchain/gateway/access"
	"github.com/catalogchain/catalogchain/gateway/page"
	"github.com/catalogchain/catalogchain/gateway/remote"
	"github.com/catalogchain/catalogchain/gateway/source"
)

// The pages of agencies' SFTP, FTP and FTPS servers.
func init() {
	navigate(navItem{
		Section: sectionCollection, Order: 20, Label: "files.servers", Icon: "server", Path: "/file-servers",
		Roles: []access.Role{access.Cataloger, access.Approver, access.Reviewer, access.Auditor},
	})
	get("/file-servers", showFileServers)
	get("/file-servers/new", showFileServerForm)
	post("/file-servers/new", saveFileServer, showFileServerForm)
	get("/file-servers/{id}/edit", showFileServerForm)
	post("/file-servers/{id}/edit", saveFileServer, showFileServerForm)
	post("/file-servers/{id}/delete", deleteFileServer, showFileServers)
}

func showFileServers(r *request) error {
	servers, err := r.gw.Sources.FileServers(r.ctx, r.who, r.page())
	if err != nil {
		return err
	}
	return r.render("file_servers/list", servers)
}

func fileServerOptions(r *request) ([]option, error) {
	found, err := r.gw.Sources.FileServers(r.ctx, r.who, page.Request{Limit: page.MaxLimit})
	options := []option{}
	for _, server := range found.Items {
		options = append(options, option{server.ID, server.Name})
	}
	return options, err
}

func showFileServerForm(r *request) (err error) {
	if err := r.who.Require(access.Cataloger, access.Reviewer); err != nil {
		return err
	}
	server := source.FileServer{Settings: remote.Settings{Kind: remote.SFTP}}
	if id := r.path("id"); id != "" {
		if server, err = r.gw.Sources.FileServer(r.ctx, r.who, id); err != nil {
			return err
		}
	}
	if err := r.fill(server); err != nil {
		return err
	}
	return r.render("file_servers/form", dict("Server", server, "Kinds", remote.Kinds))
}

func saveFileServer(r *request) (err error) {
	var in source.FileServerInput
	if err := r.decode(&in); err != nil {
		return err
	}
	in.Password = r.form.Get("password") // with its spaces
	r.form.Del("private_key")            // so that a form that is shown again does not hold it
	if id := r.path("id"); id == "" {
		_, err = r.gw.Sources.CreateFileServer(r.ctx, r.who, in)
	} else {
		_, err = r.gw.Sources.UpdateFileServer(r.ctx, r.who, id, in)
	}
	if err != nil {
		return err
	}
	return r.done("/file-servers", "files.server_saved")
}

func deleteFileServer(r *request) error {
	if err := r.gw.Sources.DeleteFileServer(r.ctx, r.who, r.path("id")); err != nil {
		return err
	}
	return r.done("/file-servers", "files.server_deleted")
}
