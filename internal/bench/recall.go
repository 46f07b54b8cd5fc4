package main

import (
	"context"
	"errors"
)

func (*bench) recall(context.Context) error { return errors.ErrUnsupported }
