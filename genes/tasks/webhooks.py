from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django_tasks import task

from genes.models import WebhookDelivery

# The wait after each attempt, in seconds.
WAITS = (30, 120, 600, 3600, 6 * 3600)
KEEP = timedelta(days=30)
State = WebhookDelivery.State


@task()
def deliver(delivery_id: str, attempt: int) -> None:
    from genes.webhooks.post import post

    pending = WebhookDelivery.objects.filter(pk=delivery_id, state=State.PENDING)
    is_last = attempt > len(WAITS)
    with transaction.atomic():
        if not pending.filter(attempts=attempt - 1).update(attempts=attempt):
            return
        delivery = pending.select_related("webhook").get()
        # Booked before sending, so that a worker that dies now loses nothing.
        if not is_last:
            later = timezone.now() + timedelta(seconds=WAITS[attempt - 1])
            deliver.using(run_after=later).enqueue(delivery_id, attempt + 1)
    accepted, outcome = post(delivery.webhook.url, delivery.webhook.secret, delivery.pk, delivery.payload)
    pending.update(outcome=outcome, state=State.DELIVERED if accepted else State.FAILED if is_last else State.PENDING)
    delivery.webhook.deliveries.filter(created_at__lt=timezone.now() - KEEP).delete()
