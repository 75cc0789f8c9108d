package mcp

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"example.com/interlock/guard/internal/toolserver"
)

func fetchResource(ctx context.Context, s *toolserver.Session, arguments map[string]any, p *parcel) (func(string) mcp.ReadResourceResult, error) {
	uri, _ := arguments["uri"].(string)
	sent, err := toolserver.Ask(ctx, s, func(ctx context.Context, c *mcp.ClientSession) (*mcp.ReadResourceResult, error) {
		return c.ReadResource(ctx, &mcp.ReadResourceParams{URI: uri})
	})
	if err != nil {
		return nil, err
	}
	contents := []*mcp.ResourceContents{}
	for _, c := range sent.Contents {
		if c = p.resource(c); c != nil {
			contents = append(contents, c)
		}
	}
	return func(note string) mcp.ReadResourceResult {
		if note != "" {
			contents = append(contents, &mcp.ResourceContents{URI: uri, MIMEType: "text/plain", Text: remark(note)})
		}
		return mcp.ReadResourceResult{Cacheable: uncached, Contents: contents}
	}, nil
}

func fetchResources(ctx context.Context, s *toolserver.Session, _ map[string]any, p *parcel) (func(string) mcp.ListResourcesResult, error) {
	all, err := toolserver.List(ctx, s, func(ctx context.Context, c *mcp.ClientSession, cursor string) ([]*mcp.Resource, string, error) {
		page, err := c.ListResources(ctx, &mcp.ListResourcesParams{Cursor: cursor})
		if err != nil {
			return nil, "", err
		}
		return page.Resources, page.NextCursor, nil
	})
	kept := []*mcp.Resource{}
	for _, sent := range all {
		r := &mcp.Resource{URI: sent.URI, Name: sent.Name, Title: sent.Title, Description: sent.Description, MIMEType: sent.MIMEType, Size: sent.Size}
		if p.add(&r.URI, &r.Name, &r.Title, &r.Description, &r.MIMEType) {
			kept = append(kept, r)
		}
	}
	return func(note string) mcp.ListResourcesResult {
		return mcp.ListResourcesResult{Meta: aside(note), Cacheable: uncached, Resources: kept}
	}, err
}

func fetchTemplates(ctx context.Context, s *toolserver.Session, _ map[string]any, p *parcel) (func(string) mcp.ListResourceTemplatesResult, error) {
	all, err := toolserver.List(ctx, s, func(ctx context.Context, c *mcp.ClientSession, cursor string) ([]*mcp.ResourceTemplate, string, error) {
		page, err := c.ListResourceTemplates(ctx, &mcp.ListResourceTemplatesParams{Cursor: cursor})
		if err != nil {
			return nil, "", err
		}
		return page.ResourceTemplates, page.NextCursor, nil
	})
	kept := []*mcp.ResourceTemplate{}
	for _, sent := range all {
		t := &mcp.ResourceTemplate{URITemplate: sent.URITemplate, Name: sent.Name, Title: sent.Title, Description: sent.Description, MIMEType: sent.MIMEType}
		if p.add(&t.URITemplate, &t.Name, &t.Title, &t.Description, &t.MIMEType) {
			kept = append(kept, t)
		}
	}
	return func(note string) mcp.ListResourceTemplatesResult {
		return mcp.ListResourceTemplatesResult{Meta: aside(note), Cacheable: uncached, ResourceTemplates: kept}
	}, err
}
