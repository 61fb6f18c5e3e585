package store

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"
	gcaws "gocloud.dev/aws"
	"gocloud.dev/blob"
	"gocloud.dev/blob/s3blob"
)

// stallTimeout is how long a server may neither take nor send a byte. The SDK
// sets no limit, and a step that hangs goes on heartbeating. A limit on the whole
// request would cut off a large pool on a slow line.
var stallTimeout = 30 * time.Second

// failOnStall makes every request through t fail once it stalls, at whatever stage.
func failOnStall(t *http.Transport) {
	dial, limit := t.DialContext, stallTimeout
	t.ResponseHeaderTimeout = limit
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return deadlineConn{conn, limit}, nil
	}
}

// deadlineConn extends both deadlines at each read or write. Both must move, since the
// transport is already waiting for the answer while it sends the request.
type deadlineConn struct {
	net.Conn
	limit time.Duration
}

func (c deadlineConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.limit)) // it fails only on a closed connection, as the read will
	return c.Conn.Read(p)
}

func (c deadlineConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.limit)) // as in Read
	return c.Conn.Write(p)
}

// openS3 opens s3://BUCKET[/FOLDER][?PARAMETERS], and sends nothing. It makes the
// client itself, because the library's opener ignores the folder.
func openS3(ctx context.Context, location string) (*blob.Bucket, error) {
	u, err := url.Parse(location)
	switch {
	case err != nil || u.Host == "":
		return nil, errors.New("the URL is not of the form s3://BUCKET/FOLDER") // err would quote it, with any key in it
	case u.User != nil:
		return nil, errors.New("the URL holds a key, which belongs in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	query := u.Query()
	endpoint, pathStyle := query.Get("endpoint"), query.Get("use_path_style")
	query.Del("endpoint")
	query.Del("use_path_style")
	if endpoint != "" && !validEndpoint(endpoint) {
		return nil, errors.New("the endpoint is not of the form https://HOST:PORT")
	}
	usePaths, err := strconv.ParseBool(pathStyle)
	if pathStyle != "" && err != nil {
		return nil, fmt.Errorf("use_path_style is %q, not true or false", pathStyle)
	}
	config, err := gcaws.V2ConfigFromURLParams(ctx, query)
	if err != nil {
		return nil, err
	}
	client := s3.NewFromConfig(config, func(o *s3.Options) {
		if endpoint != "" {
			o.BaseEndpoint = aws.String(endpoint)
		}
		// Other servers than Amazon's seldom have regions, or a host name for each bucket.
		other := o.BaseEndpoint != nil
		o.UsePathStyle = usePaths || pathStyle == "" && other
		if other && o.Region == "" {
			o.Region = "us-east-1"
		}
		chooseChecksums(o, query)
		if client, ok := o.HTTPClient.(*awshttp.BuildableClient); ok {
			o.HTTPClient = client.WithTransportOptions(failOnStall)
		}
		o.Logger = logging.Nop{} // it warns on stderr of each object that comes without a checksum
	})
	if client.Options().Region == "" {
		return nil, errors.New("the bucket's region is not known: set AWS_REGION, or add ?region=NAME")
	}
	bucket, err := s3blob.OpenBucket(ctx, client, u.Host, nil)
	if folder := strings.Trim(u.Path, "/"); err == nil && folder != "" {
		bucket = blob.PrefixedBucket(bucket, folder+"/")
	}
	return bucket, err
}

// chooseChecksums leaves out the optional checksums for a server other than Amazon's, since
// several reject them. The URL or the environment can say otherwise.
func chooseChecksums(o *s3.Options, query url.Values) {
	leaveOut := func(setting string) bool {
		return o.BaseEndpoint != nil && !query.Has(setting) && os.Getenv("AWS_"+strings.ToUpper(setting)) == ""
	}
	if leaveOut("request_checksum_calculation") {
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
	}
	if leaveOut("response_checksum_validation") {
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
	}
	if o.RequestChecksumCalculation == aws.RequestChecksumCalculationWhenRequired {
		o.APIOptions = append(o.APIOptions, func(stack *middleware.Stack) error {
			return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("DropChecksum", dropChecksum), middleware.Before)
		})
	}
}

// dropChecksum takes back the CRC32 that gocloud 0.46 asks for in every upload, whatever the
// client's options. Release 0.47 can be told not to, but raises the Temporal server's dependencies.
func dropChecksum(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
	switch upload := in.Parameters.(type) {
	case *s3.PutObjectInput:
		upload.ChecksumAlgorithm = ""
	case *s3.CreateMultipartUploadInput:
		upload.ChecksumAlgorithm = ""
	case *s3.UploadPartInput:
		upload.ChecksumAlgorithm = ""
	}
	return next.HandleInitialize(ctx, in)
}

func validEndpoint(endpoint string) bool {
	at, err := url.Parse(endpoint)
	return err == nil && at.Host != "" && at.User == nil && (at.Scheme == "http" || at.Scheme == "https")
}

// describeS3 explains a failed request by the server's own error code. The library's
// code is not reliable: it reports a missing key for a missing bucket too, and for any
// error with "301" in its text, as in a hash or a request's id.
func describeS3(key string, failed *smithy.OperationError) error {
	code, status := "", 0
	if refusal, ok := errors.AsType[smithy.APIError](failed); ok {
		code = refusal.ErrorCode()
	}
	if response, ok := errors.AsType[*awshttp.ResponseError](failed); ok {
		status = response.HTTPStatusCode()
	}
	var remedy string
	switch {
	case code == "NoSuchKey" || code == "NotFound" && failed.Operation() == "HeadObject":
		return fmt.Errorf("store: %s: %w", key, ErrNotFound)
	case errors.Is(failed, context.Canceled):
		return fmt.Errorf("store: %s: %w", key, context.Canceled)
	case code == "NoSuchBucket":
		remedy = "create the bucket that SKEPTIC_STORE names"
	case status == http.StatusMovedPermanently || code == "AuthorizationHeaderMalformed":
		remedy = "set AWS_REGION to the bucket's region"
	case code == "RequestTimeTooSkewed":
		remedy = "set this machine's clock"
	case code == "AccessDenied" || code == "Forbidden":
		remedy = "check AWS_ACCESS_KEY_ID, and that it may list the bucket and get, put and delete its objects"
	case status == http.StatusUnauthorized || status == http.StatusForbidden || code == "ExpiredToken":
		remedy = "check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE"
	case strings.Contains(failed.Error(), "get identity"): // the SDK has no type for it
		return fmt.Errorf("store: no credentials for the bucket were found (%w); set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE", innermost(failed))
	default:
		remedy = "check SKEPTIC_STORE, and that its server is up"
	}
	return fmt.Errorf("store: %s: %s failed: %w; %s", key, failed.Operation(), innermost(failed), remedy)
}

// innermost drops the SDK's layers, down to what the server or the network said.
func innermost(err error) error {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		return request.Err
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
