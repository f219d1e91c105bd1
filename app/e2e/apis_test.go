//go:build e2e

package e2e

import (
	"fmt"
	"strings"
)

const lastWords = "Finished."

var anthropicMessages = api{
	route: "/messages",
	results: func(request object) (results []any) {
		for _, message := range objects(request["messages"]) {
			for _, block := range objects(message["content"]) {
				if block["type"] == "tool_result" {
					results = append(results, block["content"])
				}
			}
		}
		return results
	},
	reply: func(id, model string, next *call) []any {
		block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": lastWords}, "end_turn"
		if next != nil {
			block = object{"type": "tool_use", "id": "toolu_" + id, "name": next.tool, "input": object{}}
			delta, stop = object{"type": "input_json_delta", "partial_json": encode(next.input)}, "tool_use"
		}
		usage := object{"input_tokens": inputTokens, "output_tokens": outputTokens}
		return []any{
			object{"type": "message_start", "message": object{"id": id, "type": "message",
				"role": "assistant", "model": model, "content": []any{}, "usage": usage}},
			object{"type": "content_block_start", "index": 0, "content_block": block},
			object{"type": "content_block_delta", "index": 0, "delta": delta},
			object{"type": "content_block_stop", "index": 0},
			object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": usage},
			object{"type": "message_stop"},
		}
	},
}

var openAIResponses = api{
	route: "/responses",
	results: func(request object) (results []any) {
		for _, item := range objects(request["input"]) {
			if strings.HasSuffix(fmt.Sprint(item["type"]), "_call_output") {
				results = append(results, item["output"])
			}
		}
		return results
	},
	reply: func(id, _ string, next *call) []any {
		item := object{"type": "message", "role": "assistant", "content": []any{object{"type": "output_text", "text": lastWords}}}
		if next != nil {
			item = object{"type": "function_call", "call_id": "call_" + id, "name": next.tool, "arguments": encode(next.input)}
			if text, free := next.input.(string); free {
				item = object{"type": "custom_tool_call", "call_id": "call_" + id, "name": next.tool, "input": text}
			}
		}
		usage := object{"input_tokens": inputTokens, "output_tokens": outputTokens, "total_tokens": inputTokens + outputTokens}
		return []any{
			object{"type": "response.created", "response": object{"id": id}},
			object{"type": "response.output_item.done", "output_index": 0, "item": item},
			object{"type": "response.completed", "response": object{"id": id, "usage": usage}},
		}
	},
}

var openAIChat = api{
	route: "/chat/completions",
	results: func(request object) (results []any) {
		for _, message := range objects(request["messages"]) {
			if message["role"] == "tool" {
				results = append(results, message["content"])
			}
		}
		return results
	},
	reply: func(id, model string, next *call) []any {
		delta, finish := object{"role": "assistant", "content": lastWords}, "stop"
		if next != nil {
			function := object{"name": next.tool, "arguments": encode(next.input)}
			delta = object{"role": "assistant", "tool_calls": []any{object{"index": 0, "id": "call_" + id, "type": "function", "function": function}}}
			finish = "tool_calls"
		}
		chunk := func(choice, usage any) object {
			return object{"id": id, "object": "chat.completion.chunk", "created": 1, "model": model, "choices": []any{choice}, "usage": usage}
		}
		return []any{
			chunk(object{"index": 0, "delta": delta}, nil),
			chunk(object{"index": 0, "delta": object{}, "finish_reason": finish},
				object{"prompt_tokens": inputTokens, "completion_tokens": outputTokens, "total_tokens": inputTokens + outputTokens}),
			"[DONE]",
		}
	},
}

var geminiContent = api{
	route: ":streamGenerateContent",
	results: func(request object) (results []any) {
		for _, content := range objects(request["contents"]) {
			for _, part := range objects(content["parts"]) {
				if result, ok := part["functionResponse"].(object); ok {
					results = append(results, result["response"])
				}
			}
		}
		return results
	},
	reply: func(_, _ string, next *call) []any {
		part := object{"text": lastWords}
		if next != nil {
			part = object{"functionCall": object{"name": next.tool, "args": next.input}}
		}
		return []any{object{
			"candidates":    []any{object{"content": object{"role": "model", "parts": []any{part}}, "finishReason": "STOP"}},
			"usageMetadata": object{"promptTokenCount": inputTokens, "candidatesTokenCount": outputTokens, "totalTokenCount": inputTokens + outputTokens},
		}}
	},
}
