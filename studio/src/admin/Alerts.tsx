import { BellRing, Plus } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";

import { api, type Schemas } from "../api/client";
import { pageQuery, usePaging } from "../lib/address";
import { words } from "../lib/format";
import { Badge, Button, ConfirmButton, DataTable, Dialog, Empty, Loaded, StatusBadge, Time, Toolbar } from "../ui";
import { WebhookDialog, WHEN } from "./WebhookDialog";

type Webhook = Schemas["Webhook"];

export function Alerts() {
  const paging = usePaging();
  const webhooks = api.useQuery("get", "/api/v1/webhooks", { params: { query: pageQuery(paging) } });
  const [isAdding, setAdding] = useState(false);
  return (
    <>
      <Toolbar hint="An alert is sent when a table turns bad or recovers. It holds no value of any row.">
        <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
          New webhook
        </Button>
      </Toolbar>
      <Loaded query={webhooks}>
        {({ items, total }) => (
          <DataTable
            label="Webhooks"
            rows={items}
            rowKey={({ id }) => id}
            paging={paging}
            total={total}
            empty={
              <Empty icon={BellRing} title="Nobody is alerted yet">
                Send alerts to Slack, or as signed JSON to a service of your own.
              </Empty>
            }
            columns={[
              {
                header: "Webhook",
                cell: ({ settings, problem }) => (
                  <>
                    <strong>{settings.name}</strong> {settings.paused && <Badge>Paused</Badge>}
                    <span className="hint clamp">{settings.url}</span>
                    {problem && <span className="text-bad">{problem}</span>}
                  </>
                ),
              },
              { header: "When", cell: ({ settings }) => WHEN[settings.when ?? "failing"] },
              { header: "Tables", cell: ({ settings }) => settings.tables?.join(", ") || "All" },
              {
                header: "Last alert",
                cell: ({ last_delivery: last }) =>
                  last ? (
                    <div className="row">
                      <StatusBadge status={last.state} />
                      <Time time={last.alert.at} />
                    </div>
                  ) : (
                    <span className="muted">None</span>
                  ),
              },
              { header: "Actions", hideHeader: true, align: "right", cell: (webhook) => <Actions webhook={webhook} /> },
            ]}
          />
        )}
      </Loaded>
      {isAdding && <WebhookDialog onClose={() => setAdding(false)} />}
    </>
  );
}

function Actions({ webhook }: { webhook: Webhook }) {
  const [open, setOpen] = useState<"edit" | "deliveries">();
  const close = () => setOpen(undefined);
  const params = { path: { webhook: webhook.id } };
  const remove = api.useMutation("delete", "/api/v1/webhooks/{webhook}", { meta: { success: "Webhook removed" } });
  const test = api.useMutation("post", "/api/v1/webhooks/{webhook}/test", {
    onSuccess: ({ delivered, error }) =>
      void (delivered ? toast.success("The test alert was delivered") : toast.error(`Not delivered: ${error}`)),
  });
  return (
    <>
      <Button small variant="ghost" busy={test.isPending} onClick={() => test.mutate({ params })}>
        Send a test
      </Button>
      <Button small variant="ghost" onClick={() => setOpen("deliveries")}>
        Deliveries
      </Button>
      <Button small variant="ghost" onClick={() => setOpen("edit")}>
        Edit
      </Button>
      <ConfirmButton
        small
        variant="ghost"
        question={`Remove ${webhook.settings.name}?`}
        consequence="It is sent no more alerts."
        action="Remove"
        onConfirm={() => remove.mutateAsync({ params })}
      >
        Remove
      </ConfirmButton>
      {open === "edit" && <WebhookDialog webhook={webhook} onClose={close} />}
      {open === "deliveries" && <Deliveries webhook={webhook} onClose={close} />}
    </>
  );
}

function Deliveries({ webhook, onClose }: { webhook: Webhook; onClose: () => void }) {
  const [offset, setOffset] = useState(0);
  const paging = { limit: 10, offset, setOffset };
  const deliveries = api.useQuery("get", "/api/v1/webhooks/{webhook}/deliveries", {
    params: { path: { webhook: webhook.id }, query: pageQuery(paging) },
  });
  return (
    <Dialog wide title={`Alerts to ${webhook.settings.name}`} onClose={onClose}>
      <Loaded query={deliveries}>
        {({ items, total }) => (
          <DataTable
            label="Deliveries"
            rows={items}
            rowKey={({ alert }) => alert.id}
            paging={paging}
            total={total}
            empty={<Empty title="No alerts yet" />}
            columns={[
              { header: "Made", cell: ({ alert }) => <Time time={alert.at} /> },
              { header: "Table", cell: ({ alert }) => alert.table },
              { header: "Event", cell: ({ alert }) => words(alert.event === "bad" ? alert.health : alert.event) },
              {
                header: "State",
                cell: ({ state, error }) => (
                  <>
                    <StatusBadge status={state} />
                    <span className="hint">{error}</span>
                  </>
                ),
              },
              { header: "Attempts", align: "right", cell: ({ attempts }) => attempts },
            ]}
          />
        )}
      </Loaded>
    </Dialog>
  );
}
