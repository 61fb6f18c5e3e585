package definition

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestAll(t *testing.T) {
	for _, c := range []struct{ language, code, want string }{
		{"C", `#ifdef X
#  define RING_ALIGN(n) aligned(n)
#define depth 4
#endif
struct ring;
struct ring *ring_new(int size);
extern int ring_count;
static int drain(struct ring *r,
                 int all);
/* The old one was
int gone(void) {
*/
struct ring {
  struct slot *slots;
};
typedef struct {
  int n;
} slot_t;
typedef void (*on_full)(int);
typedef unsigned long ring_id;
static const struct ops ring_ops = {
};
static char slots[64] RING_ALIGN(16);
struct ring *ring_new(int size)
{
  struct ring local;
  int n = count(size);
  list_for_each(a, b) {
  }
}
static int
ring_free(struct ring *r) {
}
MODULE_INIT(ring_new);`, "RING_ALIGN depth ring slot_t on_full ring_id ring_ops ring_new ring_free"},
		{"C++", `class Pool;
class API Queue : public Base {
public:
  Queue(int n) : n_(n) {}
  void push(Item item);
  virtual int size() const = 0;
  bool empty() const { return true; }
};
template <typename T> void Stack<T>::pop() {
  Guard guard(lock);
}
enum class Mode { A };`, "Queue Queue.Queue Queue.empty Stack.pop Mode"},
		{"Java", `import demo.Clock;
public class Client extends Base {
    private final RetryPolicy policy;
    public static final int MAX = 3;
    @Override public <T> List<T> rows(Filter filter)
        throws IOException
    {
        Cursor cursor = open(filter);
        return read(cursor);
    }
    void close() {
    }
    protected abstract Reply send(Request request);
}`, "Client Client.policy Client.MAX Client.rows Client.close"},
		{"C#", `namespace Orchard.Storage
{
    public sealed partial class Shelf
    {
        public Clock Time { get; set; }
        public async Task<Item> TakeAsync(Key key) => await Find(key);
    }
}`, "Orchard.Storage Storage.Shelf Shelf.Time Shelf.TakeAsync"},
		{"Python", `from a import (
    Reader,
)
# define the limits
LIMIT: int = 3
register(Reader)
configure (debug=True)
table[key] = 1
settings.debug = True
class Cache(Base):
    """Use it so:

    def example(x):
    """
    size = 4
    async def fetch(
        self,
        policy: Policy = None,
    ):
        total = sum(rows)
def main():
    pass`, "LIMIT Cache Cache.size Cache.fetch main"},
		{"Go", `const (
	Fast Mode = iota
	Slow
)
var ErrFull = errors.New("full")
var current Mode
type Store interface {
	Get(key Key) interface{}
}
type Server struct {
	Policy Policy
}
func (s *Server[T]) Close() error {
	var local Policy
	run(func(x int) error {
	})
}`, "Fast Slow ErrFull current Store Server Server.Close"},
		{"JavaScript", `const Router = require('./router');
import { clamp } from './math';
export { clamp };
export const wrap = (a, b) => a;
Queue.prototype.shift = function (n) {
  rows.forEach(function (row) {
  });
  const local = 1;
};
describe('x', () => {
});
export default class View {
  draw(canvas) {
    paint(canvas);
  }
}
export function parse(text: string): Tree;
export function print(tree: Tree): string
declare function load(): void;`, "wrap Queue.shift View View.draw"},
		{"Rust", `use crate::Policy;
pub mod policy;
pub struct Unit;
pub trait Read {
    fn read(&self) -> Policy;
}
impl<T> Read for Pipe<T> {
    type Future = Ready;
    pub(crate) const fn width() -> u8 {
        match x {
            Some(y) => {}
        }
    }
}
macro_rules! retry {
}
pub const LIMIT: usize = 3;`, "Unit Read Pipe.width retry LIMIT"},
		{"Kotlin", `data class Box(val policy: Policy) {
    private val clock: Clock = Clock()
    suspend fun open() {
        launch(context) {
        }
    }
}
fun <T> Shelf.take(key: T) = 1`, "Box Box.clock Box.open Shelf.take"},
		{"Swift", "extension Palette {\n    @objc class func shade(named name: String) -> Int {\n    }\n}", "Palette.shade"},
		{"Objective-C", "@implementation Easel\n- (void)draw:(Rect)r {\n}\n- (void)clear;", "draw"},
		{"Ruby", "module Shop\n  class Till < Base\n    def self.open?\n      pay coins\n    end\n  end\nend\nattach Till", "Shop Shop.Till Till.open"},
		{"PHP", "use App\\Policy;\nfinal class Cart {\n    public static function total(Policy $p): int\n    {\n    }\n}", "Cart Cart.total"},
		{"Elixir", "defmodule Shop.Till do\n  alias Shop.Coin\n  defp pay(coin) do\n  end\nend", "Shop.Till Till.pay"},
		{"Dart", "class Shelf {\n  Future<Item> take(Key key) async {\n  }\n  int count() => 1;\n}", "Shelf Shelf.take Shelf.count"},
		{"Lua", "local json = require 'json'\nfunction M:start(n)\nend", "M.start"},
		{"shell", "build() {\n  make\n}\nbuild all", "build"},
	} {
		t.Run(c.language, func(t *testing.T) {
			var got []string
			lines := strings.Split(c.code, "\n")
			for _, d := range All(lines) {
				got = append(got, strings.TrimPrefix(d.Owner+"."+d.Name, "."))
				require.True(t, Possible(lines[d.Line-1], d.Name))
			}
			require.Equal(t, c.want, strings.Join(got, " "))
		})
	}
}

func TestEveryDefinitionIsOnItsLine(t *testing.T) {
	piece := rapid.SampledFrom(strings.Split("a|B| |\n|\t|(|)|{|}|<|>|[|;|=|.|::|:|*|@|#|define |typedef |func |class |const |pub |impl |\"|'''|/* |- (|é|\xff", "|"))
	rapid.Check(t, func(t *rapid.T) {
		lines := strings.Split(strings.Join(rapid.SliceOfN(piece, 0, 40).Draw(t, "code"), ""), "\n")
		for _, d := range All(lines) {
			require.NotEmpty(t, d.Name)
			require.Contains(t, lines[d.Line-1], d.Name)
		}
	})
}
