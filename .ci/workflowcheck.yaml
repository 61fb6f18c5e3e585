# Functions that workflowcheck flags for pools and caches deep inside them, but
# whose result depends on their arguments alone.
decls:
  encoding/json.Marshal: false
  encoding/json.Unmarshal: false
