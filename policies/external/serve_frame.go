package external

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"strconv"
)

const float32Bytes = 4

// encodeFrame returns the answer to a request, and reuses the buffer's memory for it. A frame has these parts:
//
//  1. the length of the last part, as a uint32
//  2. the observations of all the copies
//  3. their rewards
//  4. the statuses of their episodes
//  5. their action masks
//  6. their facts, if any are wanted
//  7. the metrics of the episodes that have ended, in JSON
func encodeFrame(buffer []byte, copies []environmentCopy) []byte {
	metrics := encodeMetrics(copies)
	frame := binary.LittleEndian.AppendUint32(buffer[:0], uint32(len(metrics)))
	for i := range copies {
		for _, value := range copies[i].port.Observation {
			frame = appendFloat32(frame, value)
		}
	}
	for i := range copies {
		frame = appendFloat32(frame, float32(copies[i].port.Reward))
	}
	for i := range copies {
		frame = append(frame, byte(copies[i].status))
	}
	for i := range copies {
		frame, _ = binary.Append(frame, binary.LittleEndian, copies[i].port.Allowed) // This cannot fail for booleans.
	}
	for i := range copies {
		frame = appendFloat64s(frame, copies[i].port.Progress.Values)
		frame = appendFloat64s(frame, copies[i].port.Decision.Values)
	}
	return append(frame, metrics...)
}

func appendFloat64s(frame []byte, values []float64) []byte {
	for _, value := range values {
		frame = appendFloat64(frame, value)
	}
	return frame
}

func appendFloat32(frame []byte, value float32) []byte {
	return binary.LittleEndian.AppendUint32(frame, math.Float32bits(value))
}

// encodeMetrics returns a JSON object with the metrics of each episode that has ended, by the index of its copy.
// It returns nothing if no episode has ended.
func encodeMetrics(copies []environmentCopy) []byte {
	var byCopy jsonObject // It stays nil in most steps, which saves an allocation.
	for i := range copies {
		if copies[i].status == statusRunning {
			continue
		}
		if byCopy == nil {
			byCopy = jsonObject{}
		}
		byCopy[strconv.Itoa(i)] = copies[i].metrics
	}
	if byCopy == nil {
		return nil
	}
	text, _ := json.Marshal(byCopy) // This cannot fail, because metrics are finite.
	return text
}
