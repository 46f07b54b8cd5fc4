package main

import (
	"context"
	"errors"
)

func (*bench) keys(context.Context) error { return errors.ErrUnsupported }
