package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/workflowservice/v1"
	"google.golang.org/grpc/codes"

	"github.com/skeptic/skeptic/workflows"
)

const (
	// attributesSettle is how long a cluster may take to learn of new search attributes.
	attributesSettle = 20 * time.Second
	attributesEvery  = 250 * time.Millisecond
)

// prepareNamespace returns once a run can be started in the namespace of a
// cluster that the user runs. It adds the search attributes if they are missing
// and this client may.
func (c *Conn) prepareNamespace(ctx context.Context) error {
	for deadline := time.Now().Add(attributesSettle); ; {
		err := c.tryAttributes(ctx)
		switch code := statusCode(err); {
		case err == nil || ctx.Err() != nil:
			return ctx.Err()
		case code == codes.Unauthenticated || code == codes.PermissionDenied:
			return fmt.Errorf("Temporal at %s refuses this client: %w; check TEMPORAL_API_KEY, and that it may use the namespace %q", c.Address, err, c.Namespace) //nolint:staticcheck // a proper name
		case code != codes.InvalidArgument:
			return fmt.Errorf("reading the namespace %q: %w; check TEMPORAL_NAMESPACE", c.Namespace, err)
		}
		// Workers that start together get in each other's way, so only a refusal is final.
		added := c.addAttributes(ctx)
		if code := statusCode(added); code == codes.PermissionDenied || code == codes.Unimplemented || time.Now().After(deadline) {
			if added != nil {
				err = added
			}
			return fmt.Errorf("the namespace %q lacks skeptic's search attributes, and they could not be added: %w; have an administrator add %s", c.Namespace, err, attributeList())
		}
		select {
		case <-ctx.Done():
		case <-time.After(attributesEvery):
		}
	}
}

// tryAttributes makes a query that is valid only with every search attribute. It
// needs no more rights than listing runs does.
func (c *Conn) tryAttributes(ctx context.Context) error {
	query := "WorkflowId = 'none'"
	for name := range workflows.SearchAttributes() {
		query += " AND " + name + " IS NOT NULL"
	}
	_, err := c.Client.CountWorkflow(ctx, &workflowservice.CountWorkflowExecutionsRequest{Query: query})
	return err
}

func (c *Conn) addAttributes(ctx context.Context) error {
	operator := c.Client.OperatorService()
	known, err := operator.ListSearchAttributes(ctx, &operatorservice.ListSearchAttributesRequest{Namespace: c.Namespace})
	if err != nil {
		return err
	}
	missing := workflows.SearchAttributes()
	for name := range known.GetCustomAttributes() {
		delete(missing, name)
	}
	if len(missing) > 0 {
		_, err = operator.AddSearchAttributes(ctx, &operatorservice.AddSearchAttributesRequest{Namespace: c.Namespace, SearchAttributes: missing})
	}
	return err
}

func attributeList() string {
	types := workflows.SearchAttributes()
	var list []string
	for _, name := range slices.Sorted(maps.Keys(types)) {
		list = append(list, fmt.Sprintf("%s (%s)", name, types[name]))
	}
	return strings.Join(list, ", ")
}
