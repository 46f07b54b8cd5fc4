//go:build cgo

package ort

import (
	"errors"
	"fmt"
	"os"
	"sync"

	onnxruntime "github.com/yalue/onnxruntime_go"
)

// A Runtime opens models. It is safe for concurrent use.
type Runtime struct {
	threads int
	// gpu is nil where the library offers none.
	gpu provider
}

// A provider has a model run on something other than the processor.
type provider func(*onnxruntime.SessionOptions) error

// loading guards the library, of which a process holds one.
var loading sync.Mutex

// Load loads the shared library, unless one is loaded already. A model computes on that many threads.
func Load(library string, threads int) (*Runtime, error) {
	loading.Lock()
	defer loading.Unlock()
	if !onnxruntime.IsInitialized() {
		if err := initialise(library); err != nil {
			return nil, fmt.Errorf("load ONNX Runtime 1.24 or later: %w; run `oa setup voice`", err)
		}
	}
	return &Runtime{threads, findGPU()}, nil
}

func initialise(library string) error {
	// Microsoft's builds read this as they load, before the call below could stop them.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return err
	}
	onnxruntime.SetSharedLibraryPath(library)
	if err := onnxruntime.InitializeEnvironment(onnxruntime.WithLogLevelFatal()); err != nil {
		return err
	}
	return onnxruntime.DisableTelemetry()
}

func findGPU() provider {
	for _, use := range []provider{useCUDA, useDirectML} {
		options, err := onnxruntime.NewSessionOptions()
		if err == nil && errors.Join(use(options), options.Destroy()) == nil {
			return use
		}
	}
	return nil
}

func useCUDA(options *onnxruntime.SessionOptions) error {
	cuda, err := onnxruntime.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	defer func() { _ = cuda.Destroy() }()
	// The default tries every algorithm for each new length of input.
	if err := cuda.Update(map[string]string{"cudnn_conv_algo_search": "HEURISTIC"}); err != nil {
		return err
	}
	return options.AppendExecutionProviderCUDA(cuda)
}

func useDirectML(options *onnxruntime.SessionOptions) error {
	return options.AppendExecutionProviderDirectML(0)
}

// HasGPU says whether Open tries a GPU.
func (r *Runtime) HasGPU() bool { return r.gpu != nil }

// Open opens a model on the GPU, or on the processor if there is none or it refuses the model.
func (r *Runtime) Open(path string, inputs, outputs []string) (*onnxruntime.DynamicAdvancedSession, error) {
	if r.gpu != nil {
		if session, err := open(path, inputs, outputs, r.threads, r.gpu); err == nil {
			return session, nil
		}
	}
	return open(path, inputs, outputs, r.threads, nil)
}

// OpenSmall opens a model that runs on its caller's thread, for which waking another would cost more than the work.
func (r *Runtime) OpenSmall(path string, inputs, outputs []string) (*onnxruntime.DynamicAdvancedSession, error) {
	return open(path, inputs, outputs, 1, nil)
}

func open(path string, inputs, outputs []string, threads int, gpu provider) (*onnxruntime.DynamicAdvancedSession, error) {
	options, err := onnxruntime.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }()
	err = errors.Join(
		options.SetIntraOpNumThreads(threads),
		// Each model has its own threads, which would go on spinning while the next model needs the cores.
		options.AddSessionConfigEntry("session.force_spinning_stop", "1"),
		// A plan of memory is kept for every shape of input, and speech never has the same length twice.
		options.SetMemPattern(false),
	)
	if err == nil && gpu != nil {
		err = gpu(options)
	}
	if err != nil {
		return nil, err
	}
	session, err := onnxruntime.NewDynamicAdvancedSession(path, inputs, outputs, options)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return session, nil
}
