import { Center, Code, List, Stack, Text, Title } from '@mantine/core';

export function NoWebGpu({ reason }: { reason: string }) {
  return (
    <Center component="main" h="100dvh" bg="var(--well)">
      <Stack maw={560} p="xl" gap="md">
        <img src="icon.svg" alt="" width={44} />
        <Title order={1} size="h2">
          Driftscope needs WebGPU
        </Title>
        <Text size="md" c="dimmed">
          {reason}
        </Text>
        <List spacing="sm" type="ordered">
          <List.Item>Use a current Chrome, Chromium or Edge.</List.Item>
          <List.Item>
            Start it with <Code>npm start</Code> or <Code>driftscope</Code>, which opens Chrome with
            the flags that it needs on Linux or without a GPU.
          </List.Item>
          <List.Item>
            Or turn on <Code>chrome://flags/#enable-unsafe-webgpu</Code> (on Linux also{' '}
            <Code>#enable-vulkan</Code>) and restart the browser. <Code>chrome://gpu</Code> shows
            what it found.
          </List.Item>
        </List>
        <Text c="dimmed">
          <Code>driftscope run</Code> computes the same offsets without a browser.
        </Text>
      </Stack>
    </Center>
  );
}
