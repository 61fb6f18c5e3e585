package config

// CheckCommand returns a [KeyError] at keys if args is not a list that can run.
func CheckCommand(args []string, keys ...string) error {
	if err := checkArgs(args, keys...); err != nil {
		return err
	}
	return nil
}
